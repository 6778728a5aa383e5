# Single-text commits: their WAL, and their cost and correctness behind an old snapshot.
use strict;
use warnings FATAL => 'all';

use Connotation;
use Test::More;

my $node = start_node(
    'primary',
    allows_streaming => 1,
    settings         => [ 'autovacuum = off', 'max_prepared_transactions = 1', 'wal_log_hints = off' ]);
install_samples($node);
run_sql($node, <<~'SQL');
    CREATE TABLE posts (id serial PRIMARY KEY, body text, label text);
    CREATE PROCEDURE insert_posts(row_count integer) LANGUAGE plpgsql AS $$
    BEGIN
      FOR i IN 1..row_count LOOP
        INSERT INTO posts SELECT id, concat_ws(' ', sample_text(id), sample_text(5000 + 4 * id)),
                                 sample_label(id) FROM nextval('posts_id_seq') id;
        COMMIT;
      END LOOP;
    END $$;
    SQL
my $posts = 'SELECT body, label FROM posts';

sub measure_wal_bytes {
    my ($statement) = @_;
    my $start = $node->lsn('insert');
    run_sql($node, $statement);
    return run_sql($node, "SELECT pg_current_wal_insert_lsn() - '$start'");
}

my $plain_bytes = measure_wal_bytes('CALL insert_posts(1100)');
run_sql($node, "TRUNCATE posts; SELECT connotation_auto_train('posts', 'body', 'label')");
cmp_ok(measure_wal_bytes('CALL insert_posts(1100)') / $plain_bytes,
    '<', 12, 'auto-training multiplies the WAL by less than 12');
assert_trained_on($node, 'default', $posts, 'two tiers of merges keep the counts');

$node->backup('backup');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($node, 'backup', has_streaming => 1);
$standby->start;

# Two have a snapshot and a transaction id. The second of them will train much later.
my ($old_reader, $late_writer, $session) = map { $node->background_psql('postgres') } 1 .. 3;
my $standby_session = $standby->background_psql('postgres');
my $text_count      = "SELECT texts FROM connotation_models WHERE model = 'default'";
$_->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT pg_current_xact_id()')
  for $old_reader, $late_writer;

# Returns the number of entries that $statement reads from the index of connotation_segments.
sub count_index_entries {
    my ($statement) = @_;
    my $count = "pg_stat_get_xact_tuples_returned('connotation_segments_pkey'::regclass)";
    return $session->query_safe(<<~"SQL");
        BEGIN;
        SELECT $count AS start \\gset
        $statement AS result \\gset
        SELECT $count - :start;
        COMMIT;
        SQL
}

sub assert_text_count {
    my ($expected, $name) = @_;
    local $Test::Builder::Level = $Test::Builder::Level + 1;
    is($session->query_safe($text_count), $expected, $name);
    $node->wait_for_catchup($standby);
    is($standby_session->query_safe($text_count), $expected, "$name, on the standby");
}

$session->query_safe('CALL insert_posts(1000)');
cmp_ok(count_index_entries("SELECT connotation_classify('superb')"),
    '<', 800, 'a reader skips most of 1,000 dead rows');
cmp_ok(count_index_entries(q{SELECT connotation_train_from($$VALUES ('fine', '+')$$)}),
    '<', 800, 'so does a writer');
assert_text_count(2101, 'every commit is visible');
is($old_reader->query_safe($text_count), 1100, 'but not to the old snapshot');

$late_writer->query_safe("SELECT connotation_train('late', '+'); PREPARE TRANSACTION 'late'");
$session->query_safe('CALL insert_posts(200)');
assert_text_count(2301, 'a prepared transaction is not visible');
run_sql($node, "COMMIT PREPARED 'late'");
assert_text_count(2302, 'a segment of an old transaction is found');

$session->query_safe("BEGIN; DECLARE old_cursor CURSOR FOR $text_count");
run_sql($node, 'CALL insert_posts(200)');
is($session->query_safe($text_count),                2502, 'a later snapshot in the transaction');
is($session->query_safe('FETCH old_cursor; COMMIT'), 2302, "a cursor's earlier snapshot");

$session->query_safe('BEGIN; SELECT connotation_compact()');
run_sql($node, 'CALL insert_posts(200)');
is($session->query_safe("$text_count; ROLLBACK"), 2702, 'uncommitted compaction');
assert_text_count(2702, 'the segments are back after its rollback');

$old_reader->query_safe('COMMIT; BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1');
run_sql($node, 'CALL insert_posts(200)');
assert_text_count(2902, 'behind a newer snapshot');

# As a restore from another cluster would, this gives the rows ids from the past or from the future.
my $text_total = 2902;
for my $prefix ('00000000-0000', 'ffffffff-ffff') {
    run_sql($node, <<~"SQL");
        BEGIN;
        CREATE TEMPORARY TABLE saved AS TABLE connotation_segments;
        DELETE FROM connotation_segments;
        INSERT INTO connotation_segments
          SELECT model, overlay(id::text PLACING '$prefix' FROM 1)::uuid, format, header FROM saved;
        UPDATE connotation_pages SET segment = overlay(segment::text PLACING '$prefix' FROM 1)::uuid;
        COMMIT;
        CALL insert_posts(1);
        SQL
    assert_text_count(++$text_total, "restored ids start with $prefix");
    run_sql($node, 'CALL insert_posts(200)');
    assert_text_count($text_total += 200, 'more commits');
    assert_text_count($text_total, 'each segment counts once');
}

run_sql($node, 'VACUUM FULL connotation_segments; CALL insert_posts(1)');
assert_text_count($text_total + 1, 'the table is rewritten');
assert_trained_on($node, 'default', "$posts UNION ALL VALUES ('fine', '+'), ('late', '+')",
    'no count is lost');

$_->quit for $old_reader, $late_writer, $session, $standby_session;
done_testing();
