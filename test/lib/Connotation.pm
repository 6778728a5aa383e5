# Helpers shared by the TAP tests: server setup, sample texts, model comparison and pgbench.
package Connotation;

use strict;
use warnings FATAL => 'all';

use Exporter 'import';
use IPC::Run;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

our @EXPORT = qw(
  start_node install_samples run_sql run_and_get_error get_counts_digest get_predictions_digest
  assert_trained_on assert_no_orphan_rows get_access_levels start_pgbench finish_pgbench
  
  can_run_pg_upgrade run_pg_upgrade is_full_size_run);

# Starts a server on a private socket, with the extension in its database "postgres".
#   settings        lines for postgresql.conf
#   bindir          another installation's programs
#   no_extension    leaves the database empty
#   is_old_release  omits the settings that 0.1.0 lacks
# Other options go to PostgreSQL::Test::Cluster's init.
sub start_node {
    my ($name, %options) = @_;
    my ($settings, $bindir, $no_extension, $is_old_release) =
      delete @options{qw(settings bindir no_extension is_old_release)};
    my $node = PostgreSQL::Test::Cluster->new($name,
        $bindir ? (install_path => $bindir =~ s{/bin/?$}{}r) : ());
    $node->init(%options, extra => [ '--no-locale', '--encoding=UTF8', @{ $options{extra} // [] } ]);
    $node->append_conf(
        'postgresql.conf', join "\n",
        'log_statement = none',
        'shared_buffers = 32MB',
        'max_connections = 20',
        $is_old_release ? () : 'connotation.progress_interval = 0',
        @{ $settings // [] });
    $node->start;
    run_sql($node, 'CREATE EXTENSION connotation') unless $no_extension;
    return $node;
}

# Runs $statements in $database (default "postgres") and returns their output. Dies on an error.
sub run_sql {
    my ($node, $statements, $database) = @_;
    return $node->safe_psql($database // 'postgres', $statements);
}

# Runs $statements and returns the first error as "SQLSTATE: message", or '' if there is none.
sub run_and_get_error {
    my ($node, $statements, $database) = @_;
    my (undef, undef, $errors) =
      $node->psql($database // 'postgres', "\\set VERBOSITY verbose\n$statements");
    return $errors =~ /(?:ERROR|FATAL):  (.*)/ ? $1 : '';
}

# Defines sample_text(n), sample_label(n), and the view samples(id, body, label) for n from 1 to
# 1000. A text is one word that determines its label and five from a vocabulary of 10,000.
sub install_samples {
    my ($node, $database) = @_;
    run_sql($node, <<~'SQL', $database);
        CREATE FUNCTION sample_word(n bigint) RETURNS text IMMUTABLE PARALLEL SAFE
          RETURN 'w' || translate(n::text, '0123456789', 'bcdfghjklm');
        CREATE FUNCTION sample_label(n bigint) RETURNS text IMMUTABLE PARALLEL SAFE
          RETURN (ARRAY['+', '-', '0', 'u'])[n % 4 + 1];
        CREATE FUNCTION sample_text(n bigint) RETURNS text IMMUTABLE PARALLEL SAFE
          RETURN (ARRAY['superb', 'awful', 'tuesday', 'casino'])[n % 4 + 1]
            || ' ' || sample_word(n % 7) || ' ' || sample_word(10 + n % 89)
            || ' ' || sample_word(100 + n % 887) || ' ' || sample_word(1000 + n * 31 % 3989)
            || ' ' || sample_word(5000 + n * 17 % 4999);
        CREATE VIEW samples AS
          SELECT id, sample_text(id) AS body, sample_label(id) AS label
          FROM generate_series(1, 1000) id;
        SQL
}

sub get_query_digest {
    my ($node, $query, $database) = @_;
    return run_sql($node, <<~"SQL", $database);
        SELECT count(*) || ' rows, ' || coalesce(sum(hashtextextended(r::text, 0)), 0)
        FROM ($query) r
        SQL
}

sub build_counts_query {
    my ($model) = @_;
    return <<~"SQL";
        SELECT token, kind, label, count FROM connotation_counts WHERE model = '$model'
        UNION ALL SELECT NULL, 'texts', label, texts FROM connotation_labels WHERE model = '$model'
        UNION ALL SELECT NULL, 'tokens', label, tokens FROM connotation_labels WHERE model = '$model'
        SQL
}

# Returns a digest of the feature counts and label totals of $model.
sub get_counts_digest {
    my ($node, $model, $database) = @_;
    return get_query_digest($node, build_counts_query($model), $database);
}

# Returns a digest of the probabilities that $model predicts for the samples.
sub get_predictions_digest {
    my ($node, $model, $database) = @_;
    return get_query_digest($node,
        "SELECT id, p.* FROM samples, connotation_predict(body, '$model') p", $database);
}

# Asserts that $model is trained on exactly the (body, label) rows of $query: its text count per
# label matches the query's, and its feature counts match those of a model trained from scratch.
sub assert_trained_on {
    my ($node, $model, $query, $test_name, $database) = @_;
    local $Test::Builder::Level = $Test::Builder::Level + 1;
    my ($actual, $expected) = map { build_counts_query($_) } $model, 'reference';
    is(run_sql($node, <<~"SQL", $database), '', $test_name);
        BEGIN ISOLATION LEVEL REPEATABLE READ;
        SELECT FROM connotation_models,
          connotation_create('reference', labels, method, locale, preprocess => preprocess)
          WHERE model = '$model';
        SELECT FROM connotation_train_from(\$query\$$query\$query\$, 'reference');
        SELECT * FROM ($actual) a FULL JOIN (SELECT token, kind, label, count FROM ($expected) e) e
          ON (coalesce(a.token, ''), a.kind, a.label) = (coalesce(e.token, ''), e.kind, e.label)
          WHERE a.count IS DISTINCT FROM e.count LIMIT 10;
        SELECT label, l.texts, q.texts
          FROM (SELECT label, texts FROM connotation_labels WHERE model = '$model') l
          FULL JOIN (SELECT label, count(*) AS texts FROM ($query) q (body, label) GROUP BY 1) q
            USING (label)
          WHERE l.texts IS DISTINCT FROM coalesce(q.texts, 0);
        ROLLBACK;
        SQL
}

# Asserts that both staging tables are empty and that every page belongs to a segment.
sub assert_no_orphan_rows {
    my ($node, $test_name, $database) = @_;
    local $Test::Builder::Level = $Test::Builder::Level + 1;
    is(run_sql($node, <<~'SQL', $database), '0|0', $test_name);
        SELECT (SELECT count(*) FROM connotation_pending) + (SELECT count(*) FROM connotation_drafts),
               (SELECT count(*) FROM connotation_pages
                WHERE segment NOT IN (SELECT id FROM connotation_segments))
        SQL
}

# Returns the access levels whose commands $role can run on $model (default "default") in $database.
sub get_access_levels {
    my ($node, $role, $database, $model) = @_;
    $model //= 'default';
    my %command = (
        classify => "connotation_classify('a', '$model')",
        inspect  => "connotation_lookup('a', '$model')",
        train    => "connotation_train('a', '+', '$model')",
        manage   => "connotation_alter('$model')");
    my $script = join '', "SET ROLE $role;\n",
      map { "BEGIN; SELECT '$_' WHERE (SELECT count(*) FROM $command{$_}) >= 0; ROLLBACK;\n" }
      qw(classify inspect train manage);
    my (undef, $output) = $node->psql($database, $script, on_error_stop => 0);
    return join ' ', split /\n/, $output;
}

# Starts pgbench in the background with @$options. Each transaction runs one of @scripts at random.
sub start_pgbench {
    my ($node, $options, @scripts) = @_;
    my $directory = PostgreSQL::Test::Utils::tempdir;
    append_to_file("$directory/$_", $scripts[$_]) for keys @scripts;
    local $ENV{PGAPPNAME} = 'pgbench';
    my $run = { output => '' };
    $run->{process} = IPC::Run::start(
        [
            'pgbench', '--no-vacuum', '--random-seed=1', @$options,
            (map { "--file=$directory/$_" } keys @scripts), $node->connstr('postgres')
        ],
        '<', \undef, '>&', \$run->{output},
        IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default));
    return $run;
}

# Waits for pgbench. Returns '' if every transaction succeeded, and otherwise its output.
sub finish_pgbench {
    my ($run) = @_;
    my $succeeded = $run->{process}->finish;
    note $run->{output};
    return $succeeded && $run->{output} =~ /^number of failed transactions: 0 /m
      ? ''
      : $run->{output};
}

# PostgreSQL 15.20 gives every column an option that earlier minor releases of any version reject, so
# their pg_upgrade fails on any table, such as $table.
sub can_run_pg_upgrade {
    my ($node, $database, $table) = @_;
    my ($definition) = run_command([ 'pg_dump', '--schema-only', "--table=$table", $node->connstr($database) ]);
    return $definition !~ /pg_attver/;
}

# Stops $old, and upgrades a copy of its data into $new. Returns whether that succeeded.
sub run_pg_upgrade {
    my ($old, $new) = @_;
    $old->stop;
    return run_log(
        [
            'pg_upgrade', '--no-sync', '--socketdir=' . $new->host,
            '--old-bindir=' . $old->config_data('--bindir'),
            '--new-bindir=' . $new->config_data('--bindir'),
            '--old-datadir=' . $old->data_dir, '--new-datadir=' . $new->data_dir,
            '--old-port=' . $old->port,        '--new-port=' . $new->port
        ],
        init => sub { chdir $new->basedir or die "cannot enter the node's directory: $!" });
}

# Returns whether PG_TEST_EXTRA requests the slow, full-size variants.
sub is_full_size_run { return scalar(($ENV{PG_TEST_EXTRA} // '') =~ /\bconnotation_full\b/) }

1;
