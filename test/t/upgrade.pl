# A database that the real 0.1.0 filled keeps its counts, triggers and access on every upgrade route.
use strict;
use warnings FATAL => 'all';

use Connotation;
use File::Copy qw(copy);
use PostgreSQL::Test::Utils;
use Test::More;

my $release_bindir = $ENV{CONNOTATION_RELEASE_BINDIR}
  or plan skip_all => 'building 0.1.0 needs a git clone, and a PostgreSQL before 19'
  . ' in PG_CONFIG or CONNOTATION_OLD_PG_CONFIG';

my @checksums = (extra => ['--data-checksums']);
my $old = start_node('old', bindir => $release_bindir, no_extension => 1, is_old_release => 1, @checksums);
my $new = start_node('new', no_extension => 1, @checksums);
my $directory = PostgreSQL::Test::Utils::tempdir;
my @methods = qw(graham product product_parity product_split);
my @models = (qw(default fitted auto_trained), @methods);
my @granted_roles = qw(classifier inspector trainer manager outsider);
my @plain_roles = qw(plain_classifier plain_all);

# Preprocessing would change this text's features, so a model that holds it must not take any steps.
my $raw_text = 'Sooo <b>superb</b> https://shop.test/a';

for my $node ($old, $new) {
    run_sql($node, join '', map { "CREATE ROLE $_ LOGIN;" } qw(owner cron), @granted_roles, @plain_roles);
}
run_sql($old, "CREATE DATABASE shop OWNER owner; \\connect shop owner\nCREATE EXTENSION connotation");
is(run_sql($old, q{SELECT extversion FROM pg_extension WHERE extname = 'connotation'}, 'shop'),
    '0.1.0', 'the released version is installed');
{
    local $ENV{PGUSER} = 'owner';
    install_samples($old, 'shop');
    run_sql($old, <<~"SQL", 'shop');
        SELECT count(connotation_train(body, label)) FROM samples;
        SELECT connotation_untrain(sample_text(1), sample_label(1)), connotation_train('$raw_text', '+');
        SELECT connotation_create(m, method => m), connotation_train_from('SELECT body, label FROM samples', m)
          FROM string_to_table('@methods', ' ') m;
        SELECT connotation_create('fitted'), connotation_create('auto_trained'), connotation_create('empty');
        SELECT connotation_fit('SELECT body, label FROM samples', 'fitted');
        CREATE TABLE reviews AS SELECT *, NULL::text AS prediction FROM samples WHERE id <= 100;
        INSERT INTO reviews VALUES (101, '$raw_text', '+');
        SELECT connotation_auto_train('reviews', 'body', 'label', 'auto_trained');
        SELECT connotation_auto_label('reviews', 'body', 'prediction', 'fitted', 0);
        GRANT ALL ON reviews TO outsider;
        CREATE VIEW report AS
          SELECT connotation_classify('superb'), (SELECT sum(texts) FROM connotation_models),
                 (SELECT accuracy FROM connotation_evaluate('SELECT body, label FROM samples')),
                 (SELECT count(*) FROM connotation_predict('awful'));
        SELECT connotation_grant('classifier', 'classify'), connotation_grant('inspector', 'inspect'),
               connotation_grant('trainer', 'train'), connotation_grant('manager', 'manage');
        GRANT EXECUTE ON FUNCTION connotation_classify TO plain_classifier;
        GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA public TO plain_all;
        SQL
}

sub get_model_digests {
    my ($node, $database) = @_;
    return { map { $_ => [ get_counts_digest($node, $_, $database), get_predictions_digest($node, $_, $database) ] }
          @models };
}

sub get_access {
    my ($node, $database, @roles) = @_;
    return { map { $_ => get_access_levels($node, $_, $database) } @roles };
}

my $expected_digests = get_model_digests($old, 'shop');
my $expected_report = run_sql($old, 'TABLE report', 'shop');
my %expected_access = (
    classifier       => 'classify',
    inspector        => 'classify inspect',
    trainer          => 'classify train',
    manager          => 'classify inspect train manage',
    outsider         => '',
    plain_classifier => 'classify',
    plain_all        => 'classify inspect train manage');
is_deeply(get_access($old, 'shop', keys %expected_access), \%expected_access, 'access in 0.1.0');

sub check_models {
    my ($node, $database, $route) = @_;
    is_deeply(get_model_digests($node, $database), $expected_digests, "$route: counts and probabilities");
    is(run_sql($node, <<~"SQL", $database), "{}\nt\n{markup,links,email,spelling}", "$route: steps and untraining");
        BEGIN;
        SELECT preprocess FROM connotation_models WHERE model = 'default';
        SELECT connotation_untrain('$raw_text', '+') > 0;
        DO \$\$ BEGIN PERFORM connotation_reset('default'); END \$\$;
        SELECT preprocess FROM connotation_models WHERE model = 'default';
        ROLLBACK;
        SQL
}

sub check_model_changes {
    my ($node, $database, $route) = @_;
    is(run_sql($node, <<~"SQL", $database), "{}|t\nt\nt\nt|\n{markup,links,email,spelling}|0", "$route: renames and replace");
        BEGIN;
        SET LOCAL client_min_messages = error;
        CREATE TEMP TABLE saved AS SELECT body, connotation_score(body, 'fitted') AS score FROM reviews;
        DO \$\$ BEGIN
          PERFORM connotation_alter('default', rename_labels => '{"+": "good"}', rename_to => 'renamed');
          PERFORM connotation_alter('fitted', rename_labels => '{"+": "good", "0": "meh"}', rename_to => 'moved');
        END \$\$;
        SELECT preprocess, texts > 0 FROM connotation_models WHERE model = 'renamed';
        SELECT connotation_untrain('$raw_text', 'good', 'renamed') > 0;
        SELECT bool_and(score IS NOT DISTINCT FROM connotation_score(body, 'moved')) FROM saved;
        SELECT fitted, fitted_at FROM connotation_models JOIN connotation_triggers USING (model) WHERE model = 'moved';
        DO \$\$ BEGIN
          PERFORM connotation_fit('VALUES (''superb'', ''good''), (''awful'', ''-'')', 'renamed', replace => true);
        END \$\$;
        SELECT preprocess, texts_since_fit FROM connotation_models WHERE model = 'renamed';
        ROLLBACK;
        SQL
}

sub check_database {
    my ($node, $database, $route, @roles) = @_;
    check_models($node, $database, $route);
    is(run_sql($node, 'TABLE report', $database), $expected_report, "$route: the user's view");
    is_deeply(get_access($node, $database, @roles), { %expected_access{@roles} }, "$route: access");
    is(run_sql($node, <<~'SQL', $database), "-\n0\n{markup,links,email,spelling}", "$route: both triggers");
        BEGIN;
        SET LOCAL ROLE outsider;
        INSERT INTO reviews VALUES (0, 'awful', '-') RETURNING prediction;
        DELETE FROM reviews;
        RESET ROLE;
        SELECT count(*) FROM connotation_counts WHERE model = 'auto_trained';
        SELECT preprocess FROM connotation_models WHERE model = 'empty';
        ROLLBACK;
        SQL
}

sub dump_as_owner {
    my ($node, $database, $file) = @_;
    command_ok(
        [ $node->installed_command('pg_dump'), '--format=custom', '--user=owner', "--file=$directory/$file",
            $node->connstr($database) ],
        "the owner dumps $file");
}

# Restores $file into a new $database on the new server. Returns whether that succeeded, and its errors.
sub restore_dump {
    my ($file, $database, @options) = @_;
    run_sql($new, "CREATE DATABASE $database OWNER owner");
    my $errors = '';
    my $succeeded =
      IPC::Run::run([ 'pg_restore', @options, '--dbname=' . $new->connstr($database), "$directory/$file" ],
        '2>', \$errors);
    note $errors;
    return ($succeeded, $errors);
}

sub check_database_and_copy {
    my ($node, $database, $route, @roles) = @_;
    check_database($node, $database, $route, @roles);
    dump_as_owner($node, $database, $route);
    ok((restore_dump($route, "copy_of_$route", '--user=owner', '--exit-on-error'))[0],
        "$route: the owner restores the next dump");
    check_database($new, "copy_of_$route", "$route, dumped and restored", @roles);
}

# ---- Export and import

run_sql($new, 'CREATE DATABASE imported');
run_sql($new, 'CREATE EXTENSION connotation', 'imported');
install_samples($new, 'imported');
for my $model (@models) {
    my $data = run_sql($old, "SELECT connotation_export('$model')", 'shop');
    my $mode = $model eq 'default' ? q{'add'} : 'NULL';
    run_sql($new, "SELECT connotation_import('$data', '$model', $mode)", 'imported');
}
check_models($new, 'imported', 'import');

# ---- Dump and restore

dump_as_owner($old, 'shop', 'release');
my (undef, $errors) = restore_dump('release', 'direct');
is_deeply([ grep { !/ERROR:  function public\.connotation_\w+\(.* does not exist/ } $errors =~ /(.*ERROR.*)/g ],
    [], 'a direct restore fails only to grant on replaced signatures');
check_database_and_copy($new, 'direct', 'direct', @granted_roles);

# The two routes of docs/upgrading.md.
my ($contents) = run_command([ 'pg_restore', '--list', "$directory/release" ]);
append_to_file("$directory/list", join '', grep { !/ ACL .* FUNCTION connotation_/ } split /^/, $contents);
ok((restore_dump('release', 'filtered', '--user=owner', '--exit-on-error', "--use-list=$directory/list"))[0],
    'the owner restores without the privileges on functions');
check_database_and_copy($new, 'filtered', 'filtered', @granted_roles);

run_sql($new, 'CREATE DATABASE staged OWNER owner');
run_sql($new, q{CREATE EXTENSION connotation VERSION '0.1.0'}, 'staged');
command_ok([ 'pg_restore', '--exit-on-error', '--dbname=' . $new->connstr('staged'), "$directory/release" ],
    'a superuser restores into version 0.1.0');
run_sql($new, 'ALTER EXTENSION connotation UPDATE', 'staged');
check_database($new, 'staged', 'restore and update', @granted_roles, @plain_roles);

# ---- pg_upgrade

sub check_pg_upgrade {
    my $upgraded = PostgreSQL::Test::Cluster->new('upgraded');
    $upgraded->init(extra => [ '--no-locale', '--encoding=UTF8', '--data-checksums' ]);
    ok(run_pg_upgrade($old, $upgraded), 'pg_upgrade');
    $_->start for $old, $upgraded;
    run_sql($upgraded, 'ALTER EXTENSION connotation UPDATE', 'shop');
    check_database_and_copy($upgraded, 'shop', 'pg_upgrade', @granted_roles, @plain_roles);
}
SKIP: {
    skip 'pg_upgrade is from an earlier minor release than the old server', 1
      unless can_run_pg_upgrade($old, 'shop', 'reviews');
    check_pg_upgrade();
}

# ---- ALTER EXTENSION UPDATE, with connections open on the old library

run_sql($old, 'GRANT EXECUTE ON FUNCTION connotation_compact TO cron', 'shop');
my $session = $old->background_psql('shop', on_error_stop => 0);
$session->set_query_timer_restart;
$session->query_safe(q{SELECT connotation_classify('superb'); PREPARE old AS SELECT connotation_export()});

# Like a package manager, this replaces each file instead of overwriting it.
my $source_bindir = $ENV{CONNOTATION_OLD_BINDIR} // $new->config_data('--bindir');
for my $files ([ '--pkglibdir', 'connotation.so' ], [ '--sharedir', 'extension/connotation*' ]) {
    my ($option, $pattern) = @$files;
    my ($source, $target) = map { (run_command([ "$_/pg_config", $option ]))[0] } $source_bindir, $release_bindir;
    for my $file (glob "$source/$pattern") {
        my $destination = $target . substr $file, length $source;
        unlink $destination;
        copy($file, $destination) or die "cannot copy $file: $!";
    }
}

like(($old->psql('shop', q{SELECT connotation_classify('superb')}))[2],
    qr/HINT:  Run ALTER EXTENSION connotation UPDATE/, 'the new library asks for the update');
is(run_and_get_error($old, 'CREATE TABLE t (a int); GRANT ALL ON t TO cron; DROP TABLE t', 'shop'),
    '', 'unrelated DDL works before the update');
like(($old->psql('shop', 'SET ROLE owner; ALTER EXTENSION connotation UPDATE'))[2],
    qr/\A[^\n]*WARNING:  role "cron" can no longer call connotation_compact\n(?!.*(ERROR|WARNING))/s,
    'the owner updates, and is told of the grant that was not carried over');

for my $statement (q{SELECT connotation_create('late')}, q{SELECT connotation_train('a', '+')},
    q{INSERT INTO reviews VALUES (0, 'awful', '-')}, 'SET ROLE outsider; EXECUTE old')
{
    $session->query($statement);
    like($session->{stderr}, qr/ERROR:  could not find function/, "the old library gets an error: $statement");
    $session->{stderr} = '';
}
is($session->query_safe('SELECT 1'), '1', 'its connection survives');
$session->quit;

check_database_and_copy($old, 'shop', 'update', @granted_roles, @plain_roles);
check_model_changes($old, 'shop', 'update');
is(get_access_levels($old, 'cron', 'shop'), '', 'a plain grant is not widened to manage');

done_testing();
