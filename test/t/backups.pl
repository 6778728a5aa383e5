# Dumps and upgrades keep the models, grants and triggers, and train nothing twice.
#
# With CONNOTATION_OLD_BINDIR set, they go from that PostgreSQL to this one.
use strict;
use warnings FATAL => 'all';

use Connotation;
use PostgreSQL::Test::Utils;
use Test::More;

my @checksums = (extra => ['--data-checksums']);
my $old = start_node('old', bindir => $ENV{CONNOTATION_OLD_BINDIR}, no_extension => 1, @checksums);
my $new = start_node('new', no_extension => 1, @checksums);
my $directory = PostgreSQL::Test::Utils::tempdir;
my @models = qw(default auto_trained fitted);

run_sql($_, 'CREATE ROLE owner; CREATE ROLE reader; ALTER ROLE owner LOGIN') for $old, $new;
run_sql($old, "CREATE DATABASE shop OWNER owner; \\connect shop owner\n" . <<~'SQL');
    CREATE EXTENSION connotation;
    SELECT connotation_grant('reader', 'classify'), connotation_grant('reader', 'train', 'default');
    SQL
{
    local $ENV{PGUSER} = 'owner';
    install_samples($old, 'shop');
    run_sql($old, <<~'SQL', 'shop');
        SELECT count(connotation_train(body, label)) FROM samples WHERE id <= 900;
        SELECT connotation_untrain(sample_text(1), sample_label(1));
        SELECT connotation_create('fitted', '{+,-,0,u,später}', locale => 'de', threshold => 0.55,
                                  negators => '{nie}', shifters => '{}');
        SELECT connotation_fit('SELECT body, label FROM samples', 'fitted');
        SELECT connotation_load_embeddings(
          'SELECT sample_word(id), array_fill(id, ''{300}'') FROM samples', 'words');
        SELECT connotation_create('auto_trained', method => 'graham');
        CREATE TABLE reviews AS SELECT *, NULL::text AS prediction FROM samples WHERE id <= 100;
        SELECT connotation_auto_train('reviews', 'body', 'label', 'auto_trained');
        SELECT connotation_auto_label('reviews', 'body', 'prediction', 'default', 0);
        SQL
}

sub get_model_digests {
    my ($node, $database) = @_;
    return {
        settings => run_sql($node, 'TABLE connotation_settings ORDER BY 1', $database),
        embeddings => run_sql($node, <<~'SQL', $database),
            TABLE connotation_embeddings;
            SELECT name, page, md5(data) FROM connotation_vectors ORDER BY 1, 2;
            SQL
        map { $_ => [ get_counts_digest($node, $_, $database),
            get_predictions_digest($node, $_, $database) ] } @models
    };
}

sub get_triggers_and_grants {
    my ($node, $database) = @_;
    return run_sql($node, <<~'SQL', $database);
        TABLE connotation_triggers ORDER BY action;
        SELECT count(*), count(prediction) FROM reviews;
        TABLE connotation_grants ORDER BY 1, 2;
        SELECT role, has_table_privilege(role, 'connotation_pages', 'SELECT')
        FROM unnest('{owner,reader,public}'::name[]) role;
        SQL
}

my @expected = (get_model_digests($old, 'shop'), get_triggers_and_grants($old, 'shop'));

sub check_copy {
    my ($node, $database, $name) = @_;
    is_deeply([ get_model_digests($node, $database), get_triggers_and_grants($node, $database) ],
        \@expected, "$name: the same models, grants and triggers");
    is(run_sql($node, <<~'SQL', $database), '-', "$name: the triggers fire");
        SET ROLE owner;
        DO $$ BEGIN PERFORM connotation_create('later'), connotation_revoke('reader', 'classify'); END $$;
        DELETE FROM reviews WHERE id = 1;
        INSERT INTO reviews VALUES (0, 'awful', '-') RETURNING prediction;
        SQL
    assert_trained_on($node, 'auto_trained', 'SELECT body, label FROM reviews',
        "$name: nothing is trained twice", $database);
    like(run_and_get_error($node, 'SET ROLE owner; ALTER TABLE reviews DROP body', $database),
        qr/^2BP01/, "$name: a column of the triggers cannot be dropped");
    like(run_and_get_error($node, "SET ROLE reader; SELECT public.connotation_classify('awful', 'fitted')", $database),
        qr/^42501/, "$name: a restored grant can be revoked");
}

sub dump_database {
    my ($file, $node, $database, @options) = @_;
    command_ok(
        [ $node->installed_command('pg_dump'), "--file=$directory/$file", @options, $node->connstr($database) ],
        "dump $file");
}

sub restore_database {
    my ($file, $database, @options) = @_;
    my @program = $file =~ /\.sql$/
      ? ('psql', '-Xq', '--set=ON_ERROR_STOP=1', @options, '--file')
      : ('pg_restore', '--exit-on-error', @options);
    command_ok([ @program, "$directory/$file", '--dbname=' . $new->connstr($database) ],
        "restore $file");
}

for my $form (
    [ 'plain.sql', [],                                   [] ],
    [ 'custom',    ['--format=custom'],                  ['--single-transaction'] ],
    [ 'parallel',  [ '--format=directory', '--jobs=3' ], ['--jobs=3'] ],
    [ 'by_owner',  [ '--format=custom', '--user=owner' ], ['--user=owner'] ],
    [ 'inserts.sql', [ '--inserts', '--user=owner' ], ['--user=owner'] ],
    [ 'schema', [ '--format=custom', '--schema=public', '--extension=connotation' ], [] ])
{
    my ($file, $dump_options, $restore_options) = @$form;
    my $database = $file =~ s/\..*//r;
    run_sql($new, "CREATE DATABASE $database OWNER owner");
    run_sql($new, 'DROP SCHEMA public', $database) if $file eq 'schema';
    dump_database($file, $old, 'shop', @$dump_options);
    restore_database($file, $database, @$restore_options);
    check_copy($new, $database, $file);
}

# A restore refreshes the view, which must come after the model's rows.
run_sql($new, "CREATE MATERIALIZED VIEW a_first AS SELECT connotation_classify('superb', 'fitted')",
    'parallel');
run_sql($new, 'CREATE DATABASE refreshed');
dump_database('view', $new, 'parallel', '--format=custom');
restore_database('view', 'refreshed', '--jobs=3');
is(run_sql($new, 'TABLE a_first', 'refreshed'), '+', 'a materialized view is classified');

restore_database('custom', 'custom', '--clean', '--if-exists');
check_copy($new, 'custom', 'over an existing database');

# The tables' triggers exist before their rows arrive.
run_sql($new, 'CREATE DATABASE data_only OWNER owner');
dump_database('definitions.sql', $old, 'shop', '--schema-only');
dump_database('data.sql', $old, 'shop', '--data-only', '--disable-triggers');
restore_database($_, 'data_only') for 'definitions.sql', 'data.sql';
check_copy($new, 'data_only', 'data only');

# The rows of "archive" are restored before the models, and those of "reviews" after them.
run_sql($new, <<~'SQL', 'data_only');
    CREATE TABLE archive AS SELECT body, label FROM samples WHERE id <= 20;
    SELECT connotation_reset('default');
    SELECT connotation_auto_train('archive', 'body', 'label');
    SQL
dump_database('with_archive.sql', $new, 'data_only', '--schema-only');
dump_database('triggers_on.sql', $new, 'data_only', '--data-only');
dump_database('rows.sql', $new, 'data_only', '--data-only', '--table=reviews');
run_sql($new, 'CREATE DATABASE triggers_on OWNER owner');
restore_database($_, 'triggers_on') for 'with_archive.sql', 'triggers_on.sql';
assert_trained_on($new, 'default', 'SELECT body, label FROM archive',
    'rows that precede their model count once', 'triggers_on');
assert_trained_on($new, 'auto_trained', 'SELECT body, label FROM reviews',
    'rows that follow their model count once', 'triggers_on');
restore_database('rows.sql', 'triggers_on');
assert_trained_on($new, 'auto_trained', 'SELECT body, label FROM reviews',
    'rows that are restored without their model are trained on', 'triggers_on');

# One session restores several dumps, and each model of a model_column has its own state.
run_sql($new, 'CREATE DATABASE tenants');
run_sql($new, 'CREATE EXTENSION connotation', 'tenants');
install_samples($new, 'tenants');
run_sql($new, <<~'SQL', 'tenants');
    CREATE TABLE tickets AS
      SELECT (ARRAY['deleted', 'synced', 'empty'])[1 + id % 3] AS tenant, body, label FROM samples
      WHERE id <= 30 ORDER BY id % 3;
    SELECT connotation_create(tenant) FROM tickets GROUP BY tenant;
    SQL
dump_database('tickets.sql', $new, 'tenants', '--data-only', '--inserts', '--table=tickets');
run_sql($new, <<~'SQL', 'tenants');
    DELETE FROM tickets WHERE tenant = 'empty';
    SELECT connotation_auto_train('tickets', 'body', 'label', model_column => 'tenant');
    SET session_replication_role = replica;
    DELETE FROM tickets WHERE tenant = 'deleted';
    SQL
restore_database('tickets.sql', 'tenants', '--command=BEGIN', "--file=$directory/tickets.sql",
    '--command=ROLLBACK', "--file=$directory/tickets.sql");
assert_trained_on($new, $_, "SELECT body, label FROM tickets WHERE tenant = '$_'",
    "the restored rows of model $_ count once", 'tenants')
  for qw(deleted synced empty);

run_sql($new, 'CREATE DATABASE tables');
run_sql($new, 'CREATE EXTENSION connotation', 'tables');
install_samples($new, 'tables');
dump_database('tables.sql', $old, 'shop', '--no-privileges',
    map { "--table=connotation_$_" } qw(settings segments pages vectors));
restore_database('tables.sql', 'tables');
is_deeply(get_model_digests($new, 'tables'), $expected[0], 'the four tables hold the models and embedding sets');

my $tokens_query = <<~'SQL';
    SELECT md5(string_agg(connotation_tokens(a || b || c || 'Ab' || b || '12' || c)::text, ''
                          ORDER BY i, j))
    FROM generate_series(1, 127) i, generate_series(1, 127) j, chr(i) b, chr(j) c,
         LATERAL (SELECT 'Don''t' || chr(32 + (i * j) % 95)) AS start (a)
    SQL
is(run_sql($new, $tokens_query, 'plain'), run_sql($old, $tokens_query, 'shop'),
    'ASCII text has the same tokens');

sub check_upgrade {
    my $upgraded = PostgreSQL::Test::Cluster->new('upgraded');
    $upgraded->init(extra => [ '--no-locale', '--encoding=UTF8', '--data-checksums' ]);
    ok(run_pg_upgrade($old, $upgraded), 'pg_upgrade');
    $upgraded->start;

    # pg_upgrade must preserve which extension tables are dumped, and the initial privileges.
    run_sql($new, 'CREATE DATABASE again OWNER owner');
    dump_database('again', $upgraded, 'shop', '--format=custom', '--user=owner');
    restore_database('again', 'again', '--user=owner');
    check_copy($new,      'again', 'a dump after pg_upgrade');
    check_copy($upgraded, 'shop',  'pg_upgrade');
}

SKIP: {
    skip 'pg_upgrade is from an earlier minor release than the old server', 1
      unless can_run_pg_upgrade($old, 'shop', 'reviews');
    check_upgrade();
}

done_testing();
