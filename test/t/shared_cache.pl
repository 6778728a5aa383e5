# The shared cache holds one copy of a model, within its limit, and never changes a prediction.
use strict;
use warnings FATAL => 'all';

use Connotation;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('main', settings => [ 'jit = off', 'restart_after_crash = on' ]);
install_samples($node);
run_sql($node, <<~'SQL');
    CREATE TABLE texts AS SELECT id, sample_text(id) AS body, sample_label(id) AS label
      FROM generate_series(1, 20000) id;
    CREATE FUNCTION create_model(model text, text_count int) RETURNS bigint
      RETURN (SELECT connotation_train_from('SELECT body, label FROM texts WHERE id <= ' || text_count, model)
              FROM connotation_create(model, preprocess => '{}'));
    CREATE FUNCTION count_page_blocks() RETURNS bigint
      RETURN pg_stat_get_xact_blocks_fetched('connotation_pages'::regclass);
    SELECT create_model('large', 20000), create_model('small', 1000);
    SELECT connotation_import(connotation_export('large'), 'copy' || i) FROM generate_series(1, 3) i;
    SQL

my $page_lookups_only = "SET connotation.shared_cache_size = 0; SET connotation.cache_size = '64kB';";

sub build_scan_query {
    my ($model) = @_;
    return "SELECT sum(hashfloat8(connotation_probability(body, '+', '$model'))) FROM texts WHERE id % 19 = 0";
}

sub get_expected_scan {
    my ($model, $database) = @_;
    return run_sql($node, $page_lookups_only . build_scan_query($model), $database);
}

# Returns the result of a scan in $session, and the number of blocks of pages that it read.
sub scan_counting_blocks {
    my ($session, $model) = @_;
    my ($before, $result, $after) = split /\n/, $session->query_safe(
        'BEGIN; SELECT count_page_blocks();' . build_scan_query($model) . '; SELECT count_page_blocks(); COMMIT');
    return ($result, $after - $before);
}

sub get_usage {
    my ($model, $column, $database) = @_;
    return run_sql($node, "SELECT $column FROM connotation_cache WHERE model = '$model'", $database);
}

# Scans until the model is loaded. Returns the distinct results.
sub load_model {
    my ($model) = @_;
    my %results;
    for (1 .. 20) {
        $results{ run_sql($node, build_scan_query($model)) } = 1;
        return join ',', keys %results if get_usage($model, 'loaded') eq 't';
    }
    return "$model was not loaded";
}

my $expected = get_expected_scan('large');

# A file size limit makes the creation of shared memory fail, as a full /dev/shm does. The first
# limit stops the cache's directory, and the second the model's table.
SKIP: {
    skip 'needs prlimit', 6 unless run_log([qw(prlimit --version)]);
    run_sql($node, 'VACUUM; CHECKPOINT');
    for my $step ('directory', 'table') {
        run_sql($node, 'TABLE connotation_cache') if $step eq 'table';    # creates the directory
        my $session = $node->background_psql('postgres');
        system_or_bail('prlimit', '--pid=' . $session->query_safe('SELECT pg_backend_pid()'), '--fsize=1500000:');
        is($session->query_safe(build_scan_query('large')), $expected, "no memory for the $step: no message");
        is((scan_counting_blocks($session, 'large'))[1], 0, "no memory for the $step: no more page lookups");
        is( $session->query_safe("SELECT shared_bytes, loaded FROM connotation_cache WHERE model = 'large'"),
            '0|t', "no memory for the $step: the copy is private");
        $session->quit;
    }
}

get_expected_scan('large');
is(run_sql($node, 'TABLE connotation_cache'), '', 'a session with a limit of 0 shares nothing');

is(load_model('large'), $expected, 'a shared table gives the results of page lookups');
my $table_bytes = get_usage('large', 'shared_bytes');
my $reader      = $node->background_psql('postgres');
is_deeply([ scan_counting_blocks($reader, 'large') ], [ $expected, 0 ], 'a new connection reads no page');
cmp_ok($reader->query_safe("SELECT private_bytes FROM connotation_cache WHERE model = 'large'"),
    '<', $table_bytes / 2, 'it has no copy of its own');
is(get_usage('large', 'shared_bytes'), $table_bytes, 'it adds no shared memory');

is(run_sql($node, <<~'SQL' . build_scan_query('copy1')), $expected, 'parallel workers give the same results');
    SET parallel_setup_cost = 0;
    SET min_parallel_table_scan_size = 0;
    SET parallel_leader_participation = off;
    SQL
is(get_usage('copy1', 'loaded'), 't', 'their table outlives them');

# Eviction. The limit has room for two of the four equal models.
{
    my $limit_bytes = int($table_bytes * 2.5);
    my $set_limit   = 'SET connotation.shared_cache_size = ' . int($limit_bytes / 1024) . ';';
    my $scan_copies = sub { run_sql($node, $set_limit . build_scan_query("copy$_")) for 2, 3, 1, 2 };
    $reader->query_safe('BEGIN;' . build_scan_query('large'));
    $scan_copies->();
    is(get_usage('large', 'loaded'), 't', 'a table is not evicted during a transaction that uses it');
    is($reader->query_safe(build_scan_query('large') . '; COMMIT'), $expected, 'it stays intact');
    cmp_ok(run_sql($node, 'SELECT sum(shared_bytes) FROM connotation_cache'),
        '<=', $limit_bytes, 'the cache stays within its limit');
    $scan_copies->();
    is(get_usage('large', 'loaded'), '', 'an idle connection does not prevent eviction');
    is($reader->query_safe(build_scan_query('large')), $expected, 'it notices the eviction');
}

# Commits and merges.
{
    my $old_reader = $node->background_psql('postgres');
    $old_reader->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1');
    run_sql($node, "SELECT connotation_train(sample_text($_), '+', 'large');") for 19, 38, 57;
    my $trained = get_expected_scan('large');
    isnt($trained, $expected, 'training changes the predictions');
    my ($result, $block_count) = scan_counting_blocks($reader, 'large');
    is($result, $trained, 'a reader sees the commits');
    cmp_ok($block_count, '<', 50, 'it reads only their pages');
    is(load_model('large'), $trained, 'the segments are summed into one table');
    is($old_reader->query_safe(build_scan_query('large')), $expected, 'an old snapshot does not see them');
    $old_reader->quit;

    load_model('large');
    run_sql($node, "SELECT connotation_compact('large')");
    is_deeply([ scan_counting_blocks($reader, 'large') ], [ $trained, 0 ], 'compaction keeps the table');

    my $train_more = "BEGIN; SELECT FROM connotation_train(sample_text(76), '-', 'large');";
    is( $reader->query_safe($train_more . build_scan_query('large')),
        run_sql($node, $page_lookups_only . $train_more . build_scan_query('large')),
        'a transaction sees its own training');
    is(run_sql($node, build_scan_query('large')), $trained, 'no other does');
    is($reader->query_safe('ROLLBACK;' . build_scan_query('large')), $trained, 'a rollback undoes it');
    $reader->quit;
}

# A copy of a database has the same model names and segment ids.
$node->safe_psql('template1', 'CREATE DATABASE clone TEMPLATE postgres');
is(get_usage('large', 'loaded', 'clone'), '', 'databases do not share tables');
run_sql($node, "SELECT connotation_untrain(sample_text(19), '+', 'large')", 'clone');
is(run_sql($node, build_scan_query('large'), $_), get_expected_scan('large', $_), "$_ has its own counts")
  for qw(clone postgres);

run_sql($node, "CREATE ROLE analyst; SELECT connotation_grant('analyst', 'classify')");
is(run_sql($node, 'SET ROLE analyst; TABLE connotation_cache'), '', 'the view needs inspect access');
is(run_sql($node, <<~'SQL'), 'large', 'it shows only the models that the role may inspect');
    SELECT FROM connotation_grant('analyst', 'inspect', 'large');
    SET ROLE analyst;
    SELECT model FROM connotation_cache
    SQL
like(run_and_get_error($node, "LOAD 'connotation'; SET ROLE analyst; SET connotation.shared_cache_size = 0"),
    qr/^42501: /, 'only a superuser sets the limit');

# A long text makes the builder claim the table before it reads a page. A lock stops it there, and
# SIGSTOP keeps it there once the lock is released.
my $expected_small = get_expected_scan('small');
for my $signal (qw(INT TERM KILL)) {
    my $model = "stopped_$signal";
    run_sql($node, "SELECT create_model('$model', 1000)");
    my ($builder, $blocker) = map { $node->background_psql('postgres', on_error_stop => 0) } 1 .. 2;
    my $pid = $builder->query_safe('SELECT pg_backend_pid()');
    $blocker->query_safe('BEGIN; LOCK connotation_pages');
    $builder->query_until(qr/sent/,
        "\\echo sent\nSELECT connotation_classify(string_agg(body, ' '), '$model') FROM samples;\n");
    $node->poll_query_until('postgres', 'SELECT count(*) = 1 FROM pg_locks WHERE NOT granted')
      or die 'the builder is not waiting for the lock';
    kill 'STOP', $pid or die "cannot stop backend $pid: $!";
    $blocker->quit;
    is(run_sql($node, build_scan_query($model)), $expected_small, "SIG$signal: others go on during the build");
    is(get_usage($model, 'loaded'), '', "SIG$signal: they do not build the table too");

    my $log_size = -s $node->logfile;
    kill $signal, $pid or die "cannot signal backend $pid: $!";
    kill 'CONT', $pid;
    my %messages = (INT => qr/canceling statement/, TERM => qr/terminating connection/, KILL => qr/ready to accept/);
    $node->wait_for_log($messages{$signal}, $log_size);
    is(load_model($model), $expected_small, "SIG$signal: another backend builds the table");
    $builder->{run}->kill_kill;
}

# Some of these clients wait for the builder, and the others look up pages.
run_sql($node, "SELECT connotation_import(connotation_export('copy1'), 'unloaded')");
is( finish_pgbench(
        start_pgbench(
            $node,
            [ '--client=8', '--transactions=2' ],
            'SELECT 1 / ((' . build_scan_query('unloaded') . ") = $expected)::int;")),
    '',
    'connections that start together get the results of page lookups');
is(get_usage('unloaded', 'shared_bytes'), $table_bytes, 'they store one table');

# A table that is larger than all earlier ones cannot reuse their memory.
{
    my $train_random_words = sub {
        my ($first, $last) = @_;
        run_sql($node, <<~"SQL");
            SELECT connotation_train_from(
              \$\$SELECT md5(i::text), '+' FROM generate_series($first, $last) i\$\$, 'growing')
            SQL
    };
    run_sql($node, "SELECT create_model('growing', 20000)");
    my $limit_kilobytes = int($table_bytes * 4 / 1024);
    run_sql($node, "ALTER DATABASE postgres SET connotation.shared_cache_size = $limit_kilobytes");
    for my $step (1 .. 6) {
        $train_random_words->(200 * $step, 200 * $step + 199);
        load_model('growing');
        is(get_usage('growing', 'loaded'), 't', "a growing model stays in the cache, step $step");
    }
}

# Readers of four models, with room for fewer, beside trainers and compaction. Each text labelled "+"
# has the word "superb" once, so the two counts must agree under every snapshot.
run_sql($node, <<~'SQL');
    SELECT create_model('busy' || i, 5000) FROM generate_series(1, 4) i;
    ALTER DATABASE postgres SET connotation.shared_cache_size = '2MB';
    SQL
my $choose_model = "\\set model random(1, 4)\n\\set id random(1, 900)\n";
my $read_script  = $choose_model . <<~'SQL';
    SELECT 1 / ((SELECT count(connotation_classify(body, 'busy:model', 0)) = 100 FROM samples
                 WHERE id BETWEEN :id AND :id + 99)
                AND (SELECT count FROM connotation_lookup('superb', 'busy:model') WHERE kind = 'word')
                    = (SELECT texts FROM connotation_labels WHERE model = 'busy:model' AND label = '+'))::int;
    SQL
my $train_script = $choose_model . <<~'SQL';
    SELECT connotation_train(sample_text(:id), sample_label(:id), 'busy:model');
    \if :id % 20 = 0
      SELECT connotation_compact('busy:model');
    \endif
    SQL
is( finish_pgbench(
        start_pgbench(
            $node,
            [ '--client=6', '--transactions=' . (is_full_size_run() ? 3000 : 60) ],
            $read_script, $read_script, $train_script)),
    '',
    'concurrent readers, trainers and evictions keep snapshots exact');
is(run_sql($node, build_scan_query("busy$_")), get_expected_scan("busy$_"), "busy$_ matches its pages")
  for 1 .. 4;

done_testing();
