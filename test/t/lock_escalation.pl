# One transaction can change more models than the shared lock table holds, and still excludes others.
use strict;
use warnings FATAL => 'all';

use Connotation;
use Test::More;

my $model_count = is_full_size_run() ? 15_000 : 400;

my $node    = start_node('main', settings => ['max_locks_per_transaction = 10']);
my $session = $node->background_psql('postgres');
my $models  = "FROM (SELECT 'model_' || generate_series(1, $model_count)) m (model)";
my $last    = "'model_$model_count'";

sub begin_on_all_models {
    my ($call) = @_;
    local $Test::Builder::Level = $Test::Builder::Level + 1;
    $session->query_safe("BEGIN; SELECT count(connotation_$call) $models");
    cmp_ok(run_sql($node, "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"),
        '<', 200, "$call holds few locks");
}

sub is_blocked {
    my ($call) = @_;
    my $error = run_and_get_error($node, "BEGIN; SET lock_timeout = '50ms'; SELECT connotation_$call");
    die $error if $error !~ /^(?:55P03|$)/;
    return $error ne '';
}

begin_on_all_models('create(model)');
ok(is_blocked("create($last)"), 'a new model cannot be created twice');
$session->query_safe('COMMIT');

for my $label ('+', '-') {
    begin_on_all_models("train('superb', '$label', model)");
    ok(!is_blocked("train('fine', '+', $last)"), 'trainers do not wait for each other');
    ok(is_blocked("drop($last)"),                'the model cannot be dropped');
    $session->query_safe('COMMIT');
}

begin_on_all_models('compact(model)');
ok(!is_blocked("train('fine', '+', $last)"), 'compaction does not block a trainer');
ok(is_blocked("compact($last)"),             'but does block another compaction');
$session->query_safe('COMMIT');
is(run_sql($node, 'SELECT count(*) FROM connotation_segments'), $model_count, 'each model has one segment');
is(run_sql($node, "SELECT count(*) FROM connotation_counts WHERE token = 'superb' AND count = 1"),
    2 * $model_count, 'with both counts');

begin_on_all_models("untrain('superb', '+', model)");
ok(is_blocked("untrain('superb', '+', $last)"), 'a text cannot be untrained twice');
$session->query_safe('ROLLBACK');

$session->query_safe("BEGIN; SELECT connotation_train('fine', '+', $last)");
ok(is_blocked("reset(model) $models"), "an escalated transaction waits for a model's own lock");
$session->query_safe("ROLLBACK; BEGIN; SAVEPOINT s; SELECT count(connotation_reset(model)) $models");
ok(is_blocked("train('fine', '+', $last)"), 'a reset blocks a trainer');
$session->query_safe('ROLLBACK TO s');
ok(!is_blocked("train('fine', '+', $last)"), 'until it is rolled back to a savepoint');
$session->query_safe("SELECT connotation_reset($last)");
ok(is_blocked("train('fine', '+', $last)"), 'after which the lock is taken again');

$session->quit;
done_testing();
