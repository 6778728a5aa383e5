# Logical replication delivers models, starting under load, and nothing is counted twice.
use strict;
use warnings FATAL => 'all';

use Connotation;
use Test::More;

my $publisher  = start_node('publisher', allows_streaming => 'logical');
my $subscriber = start_node('subscriber');
for my $node ($publisher, $subscriber) {
    install_samples($node);
    run_sql($node, <<~'SQL');
        CREATE TABLE trained_rows (n bigint);
        ALTER TABLE trained_rows REPLICA IDENTITY FULL;
        CREATE TABLE reviews (id integer PRIMARY KEY, body text, label text);
        SELECT connotation_create('auto_trained');
        SELECT connotation_auto_train('reviews', 'body', 'label', 'auto_trained');
        SQL
}

my $tables = 'connotation_settings, connotation_segments, connotation_pages, connotation_vectors';
run_sql($publisher, <<~"SQL");
    INSERT INTO reviews TABLE samples;
    SELECT connotation_create('fitted', threshold => 0.6);
    SELECT connotation_fit('SELECT body, label FROM samples', 'fitted');
    CREATE PUBLICATION models FOR TABLE $tables, trained_rows, reviews;
    SQL

my $load = <<~'SQL';
    \set n random(1, 100000)
    WITH new AS (INSERT INTO trained_rows SELECT :n + generate_series(1, 20) RETURNING n)
      SELECT count(connotation_train(sample_text(n), sample_label(n))) FROM new;
    SQL
my $run = start_pgbench($publisher, [ '--client=3', '--time=3', '--rate=200' ], $load);
$publisher->poll_query_until('postgres', 'SELECT count(*) > 500 FROM trained_rows') or die 'no load';

my $source = $publisher->connstr('postgres') =~ s/'/''/gr;
run_sql($subscriber, <<~"SQL");
    TRUNCATE $tables;
    CREATE SUBSCRIPTION models CONNECTION '$source' PUBLICATION models;
    SQL
like(run_and_get_error($subscriber, "SELECT connotation_train('fine', '+')"),
    qr/^55000/, 'a subscriber rejects training from the start');
is(finish_pgbench($run), '', 'the publisher trains during the first copy');
$subscriber->wait_for_subscription_sync($publisher, 'models');

my $warm_session = $subscriber->background_psql('postgres');
my $score_query = "SELECT sum(connotation_probability(body, '+')) FROM samples";

sub check_subscriber {
    my ($name) = @_;
    $publisher->wait_for_catchup('models');
    my @states = map {
        my $node = $_;
        [
            run_sql($node, 'TABLE connotation_models ORDER BY 1; TABLE connotation_embeddings'),
            map { [ get_counts_digest($node, $_),
                get_predictions_digest($node, $_) ] } qw(default fitted auto_trained)
        ]
    } $subscriber, $publisher;
    is_deeply($states[0], $states[1], "$name: the same models");
    is($warm_session->query_safe($score_query), run_sql($publisher, $score_query),
        "$name: a warm connection sees the changes");
    assert_no_orphan_rows($subscriber, "$name: no orphan rows");
}
check_subscriber('first copy');

# Divides by zero if a commit's rows and its training do not become visible atomically.
my $read = <<~'SQL';
    SELECT 1 / (texts = (SELECT count(*) FROM trained_rows))::integer, connotation_classify('superb')
    FROM connotation_models WHERE model = 'default';
    SQL
my @runs = (
    start_pgbench($publisher,  [ '--client=3', '--time=1', '--rate=200' ], $load),
    start_pgbench($subscriber, [ '--time=1',   '--rate=500' ], $read));
is(finish_pgbench($_), '', 'the subscriber classifies while training arrives') for @runs;
check_subscriber('training');

run_sql($publisher, <<~'SQL');
    WITH new AS (INSERT INTO trained_rows SELECT generate_series(1, 100) RETURNING n)
      SELECT count(connotation_train(sample_text(n) || repeat(' ', 100000), sample_label(n))) FROM new;
    SQL
check_subscriber('a transaction with a temporary segment');

run_sql($publisher, <<~'SQL');
    UPDATE reviews SET label = '+' WHERE id <= 100;
    SELECT connotation_compact(), connotation_alter('default', 0.8, '{extra}');
    SELECT connotation_prune('fitted');
    SELECT connotation_import(connotation_export('fitted'), 'copy');
    SELECT connotation_drop('copy');
    SELECT connotation_load_embeddings('SELECT sample_word(id), array_fill(id, ''{300}'') FROM samples');
    SQL
check_subscriber('other changes');

like(run_and_get_error($subscriber, $_), qr/^55000: .* logical replication/, "a subscriber rejects $_")
  for "INSERT INTO reviews VALUES (0, 'fine', '+')",
  map { "SELECT connotation_$_" } "train('fine', '+')", 'compact()', "reset('default')",
  "create('own')", "drop_embeddings('default')", "train_from('SELECT body, label FROM samples')";

run_sql($subscriber, 'DROP SUBSCRIPTION models');
$warm_session->query_safe('SELECT count(connotation_train(body, label)) FROM samples');
$warm_session->quit;
assert_trained_on(
    $subscriber, 'default',
    'SELECT sample_text(n), sample_label(n) FROM trained_rows UNION ALL SELECT body, label FROM samples',
    'a former subscriber trains');
assert_trained_on($subscriber, 'auto_trained', 'SELECT body, label FROM reviews',
    'replicated rows did not train again');

done_testing();
