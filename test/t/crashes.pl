# Crash recovery and two-phase commit keep all committed training and nothing else.
use strict;
use warnings FATAL => 'all';

use Connotation;
use Test::More;
use Time::HiRes 'sleep';

my $node = start_node('main',
    settings => [ 'max_prepared_transactions = 10', 'restart_after_crash = on', 'connotation.merge_fan_in = 3' ]);
install_samples($node);
run_sql($node, 'CREATE TABLE trained_rows (n bigint)');

# Returns SQL that trains on samples $first to $last, each padded with $spaces spaces, and records
# them in trained_rows in the same transaction.
sub build_training_sql {
    my ($first, $last, $spaces) = @_;
    my $body = "sample_text(n) || repeat(' ', " . ($spaces // 0) . ')';
    return <<~"SQL";
        WITH new AS (INSERT INTO trained_rows SELECT generate_series($first, $last) RETURNING n)
          SELECT count(connotation_train($body, sample_label(n))) FROM new;
        SQL
}

sub check_model {
    my ($name) = @_;
    assert_trained_on($node, 'default', 'SELECT sample_text(n), sample_label(n) FROM trained_rows', $name);
    assert_no_orphan_rows($node, "$name: no orphan rows");
}

sub crash_server {
    $node->stop('immediate');
    $node->start;
}

# Kills backend $pid, and waits until the server has restarted its processes and recovered.
sub crash_backend {
    my ($pid) = @_;
    my $log_size = -s $node->logfile;
    kill 'KILL', $pid or die "cannot kill backend $pid: $!";
    $node->wait_for_log(qr/ready to accept connections/, $log_size);
}

sub wait_until_blocked {
    $node->poll_query_until('postgres', 'SELECT count(*) = 1 FROM pg_locks WHERE NOT granted')
      or die 'no session is waiting for a lock';
}

run_sql($node, build_training_sql(10 * $_, 10 * $_ + 9)) for 1 .. 3;

# The prepared transaction locks the segments that it merged. It trains enough text to write a
# temporary segment.
run_sql($node, 'BEGIN;' . build_training_sql(100, 199, 100_000) . "PREPARE TRANSACTION 'kept'");
run_sql($node, 'BEGIN;' . build_training_sql(200, 299) . "PREPARE TRANSACTION 'aborted'");
check_model('prepared training is not seen');
run_sql($node, "SET lock_timeout = '1ms';" . build_training_sql(10 * $_, 10 * $_ + 9)) for 30 .. 39;
check_model('prepared transactions do not block other trainers');

crash_server();
check_model('prepared training is not seen after a crash');
like(run_and_get_error($node, "SET lock_timeout = '10ms'; SELECT connotation_reset('default')"),
    qr/^55P03/, 'a prepared transaction keeps its lock on the model through a crash');

my $warm_session = $node->background_psql('postgres');
my $score_query = "SELECT sum(connotation_probability(body, '+')) FROM samples";
$warm_session->query_safe($score_query);
run_sql($node, "COMMIT PREPARED 'kept'; ROLLBACK PREPARED 'aborted'");
check_model('two-phase commit and rollback');
is(run_sql($node, 'SELECT count(*) FROM trained_rows'), 230, 'the table has the committed rows');
is($warm_session->query_safe($score_query), run_sql($node, $score_query),
    'a warm connection sees the commit');

$warm_session->query_safe('BEGIN;' . build_training_sql(500, 599)
    . "$score_query; PREPARE TRANSACTION 'own'");
is($warm_session->query_safe($score_query), run_sql($node, $score_query),
    'a session does not see training that it has prepared');
$warm_session->query_safe("COMMIT PREPARED 'own'");
is($warm_session->query_safe($score_query), run_sql($node, $score_query),
    'the session sees that training after COMMIT PREPARED');
$warm_session->quit;

# A lock blocks the trainer at a known point: with training updates pending, or during its commit's
# merge, after it has deleted the old segment headers and before it writes the new pages.
my %block_points = (
    training => [ 'trained_rows', build_training_sql(1, 1) ],
    merging  => [ 'connotation_pages', 'COMMIT;' ]);
my %failures = (
    'a killed backend'     => \&crash_backend,
    'a crashed server'     => \&crash_server,
    'a terminated backend' => sub { run_sql($node, "SELECT pg_terminate_backend($_[0], 60000)") });
for my $phase (sort keys %block_points) {
    for my $failure (sort keys %failures) {
        my ($table, $last_step) = @{ $block_points{$phase} };
        my ($trainer, $blocker) = map { $node->background_psql('postgres') } 1 .. 2;
        my $pid = $trainer->query_safe('SELECT pg_backend_pid()');
        $blocker->query_safe("BEGIN; LOCK $table IN SHARE MODE");
        $trainer->query_safe('BEGIN; SELECT count(connotation_train(sample_text(n), sample_label(n)))'
              . ' FROM generate_series(1, 5000) n');
        $trainer->query_until(qr/sent/, "\\echo sent\n$last_step\n");
        wait_until_blocked();
        $failures{$failure}->($pid);
        $trainer->{run}->finish;
        $blocker->quit;
        check_model("$failure while $phase");
    }
}

my $load = "\\set n random(1, 100000)\n\\set last :n + random_exponential(0, 200, 10)\n"
  . build_training_sql(':n', ':last');
my $two_phase = "BEGIN;\n${load}PREPARE TRANSACTION 'client :client_id';\n"
  . "COMMIT PREPARED 'client :client_id';";
srand 1;
for my $round (1 .. 20) {
    my $before = run_sql($node, 'SELECT count(*) FROM trained_rows');
    my $run = start_pgbench($node, [ '--client=4', '--time=180', '--rate=300' ],
        $load, $load, $two_phase, "SELECT connotation_fit('SELECT body, label FROM samples LIMIT 8');");
    $node->poll_query_until('postgres', "SELECT count(*) > $before FROM trained_rows") or die 'no load';
    sleep rand 0.1;
    if ($round % 2) {
        crash_server();
    }
    else {
        crash_backend(
            run_sql($node, "SELECT min(pid) FROM pg_stat_activity WHERE application_name = 'pgbench'"));
    }
    finish_pgbench($run);
    my $action = $round % 3 ? 'COMMIT' : 'ROLLBACK';
    run_sql($node, "SELECT format('$action PREPARED %L', gid) FROM pg_prepared_xacts \\gexec");
    check_model("crash $round under load");
}

done_testing();
