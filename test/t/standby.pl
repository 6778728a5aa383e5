# A hot standby classifies as its primary does, replays its training, and trains once promoted.
use strict;
use warnings FATAL => 'all';

use Connotation;
use Test::More;

my $primary = start_node('primary', allows_streaming => 1, settings => ['connotation.merge_fan_in = 3']);
install_samples($primary);
run_sql($primary, <<~'SQL');
    SELECT count(connotation_train(body, label)) FROM samples WHERE id <= 500;
    SELECT connotation_create('fitted');
    SELECT connotation_fit('SELECT body, label FROM samples', 'fitted');
    SQL

$primary->backup('base');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($primary, 'base', has_streaming => 1);
$standby->append_conf('postgresql.conf',
    "hot_standby_feedback = on\nwal_receiver_status_interval = 1");
$standby->start;

for my $model (qw(default fitted)) {
    is(get_predictions_digest($standby, $model), get_predictions_digest($primary, $model),
        "$model: the same predictions");
    is(get_counts_digest($standby, $model),  get_counts_digest($primary, $model),  "$model: the same counts");
    is(run_sql($standby, "SELECT loaded, shared_bytes > 0 FROM connotation_cache WHERE model = '$model'"),
        't|t', "$model: the standby has its own shared cache");
}

my $read_queries = <<~'SQL';
    SELECT connotation_classify('superb'), connotation_tokens('So good'), md5(connotation_export());
    SELECT * FROM connotation_explain('superb awful');
    SELECT * FROM connotation_top_tokens('+');
    SELECT * FROM connotation_lookup('superb');
    SELECT * FROM connotation_models;
    SELECT * FROM connotation_evaluate('SELECT body, label FROM samples');
    SELECT * FROM connotation_cross_validate('SELECT body, label FROM samples', folds => 2);
    SELECT md5(connotation_tally(body, label, 'default')) FROM samples;
    SQL
is(run_sql($standby, $read_queries), run_sql($primary, $read_queries),
    'the reading functions run on a standby');

like(run_and_get_error($standby, "SELECT connotation_$_"), qr/^25006: /, "a standby rejects $_")
  for "train('fine', '+')", "reset('default')", 'compact()', "create('new')";

my $classify_query = "SELECT connotation_classify('zorble', threshold => 0)";
my $score_query = "SELECT sum(connotation_probability(body, '+')) FROM samples";
my ($warm_session, $old) = map { $standby->background_psql('postgres') } 1 .. 2;
is($warm_session->query_safe($classify_query), '', 'a word is unknown at first');
my $old_score = run_sql($standby, $score_query);
$old->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1');

# So many subtransactions overflow the standby's snapshots.
my $trainer = $primary->background_psql('postgres');
$trainer->query_safe('BEGIN;'
      . "SAVEPOINT s; SELECT connotation_train('zorble', '-');" x 70
      . 'SELECT connotation_compact()');
run_sql($primary, 'SELECT pg_current_xact_id(); SELECT pg_switch_wal()');
$primary->wait_for_catchup($standby);
is($warm_session->query_safe($classify_query), '', 'uncommitted training is not seen');

$trainer->query_safe('COMMIT');
$trainer->quit;
$primary->wait_for_catchup($standby);
is($warm_session->query_safe($classify_query), '-', 'a warm connection sees new training');

$primary->poll_query_until('postgres', 'SELECT backend_xmin IS NOT NULL FROM pg_stat_replication')
  or die 'the standby sent no feedback';
run_sql($primary, 'VACUUM connotation_segments, connotation_pages');
$primary->wait_for_catchup($standby);
is($old->query_safe($score_query), $old_score,
    'an old snapshot keeps its predictions after a merge and VACUUM');
$old->quit;

$primary->stop;
$standby->promote;
$warm_session->query_safe('SELECT count(connotation_train(body, label)) FROM samples WHERE id > 500');
is($warm_session->query_safe($score_query), run_sql($standby, $score_query),
    'a connection outlives the promotion');
$warm_session->quit;
assert_trained_on(
    $standby, 'default',
    "SELECT body, label FROM samples UNION ALL SELECT 'zorble', '-' FROM generate_series(1, 70)",
    'a promoted standby trains');
assert_no_orphan_rows($standby, 'no orphan rows');

done_testing();
