# The memory of the caches stays within its limits, and is returned while connections are idle.
use strict;
use warnings FATAL => 'all';

use Connotation;
use List::Util qw(sum0);
use Test::More;

my $megabyte    = 1024 * 1024;
my $limit_bytes = 8 * $megabyte;

# With this type, each DSM segment is a file, which lasts until the segment's slot is free.
my $node = start_node('main',
    settings => [ 'jit = off', 'dynamic_shared_memory_type = mmap', "connotation.shared_cache_size = '8MB'" ]);
run_sql($node, <<~'SQL');
    CREATE TABLE texts AS SELECT id, md5(id::text) AS body, CASE id % 2 WHEN 0 THEN '+' ELSE '-' END AS label
      FROM generate_series(1, 5000) id;
    CREATE FUNCTION create_model(model text, word_count int) RETURNS bigint
      RETURN (SELECT connotation_train_from(format(
                $$SELECT 'w' || i, CASE i %% 2 WHEN 0 THEN '+' ELSE '-' END FROM generate_series(1, %s) i$$,
                word_count), model)
              FROM connotation_create(model, method => 'product'));
    CREATE FUNCTION load_model(model text) RETURNS bigint
      RETURN (SELECT count(connotation_classify(body, model)) FROM texts);
    SQL

sub get_segment_bytes {
    return sum0 map { -s } glob $node->data_dir . '/pg_dynshmem/mmap.*';
}

sub get_table_bytes {
    my ($model) = @_;
    return run_sql($node, "SELECT coalesce(sum(shared_bytes), 0) FROM connotation_cache WHERE model LIKE '$model'");
}

get_table_bytes('%');    # creates the cache's directory
my $empty_bytes = get_segment_bytes();

my $reader = $node->background_psql('postgres');
for my $call ("connotation_drop('gone')", "connotation_reset('gone')", "connotation_alter('gone', rename_to => 'renamed')") {
    run_sql($node, "SELECT connotation_drop('gone', if_exists => true), create_model('gone', 60000)");
    $reader->query_safe("SELECT load_model('gone')");
    cmp_ok(get_segment_bytes(), '>', $empty_bytes + $megabyte, "before $call, the table has a segment");
    run_sql($node, "BEGIN; SELECT load_model('gone'); SELECT $call; COMMIT");
    is(get_segment_bytes(), $empty_bytes, "$call frees it, although an idle connection has used it");
}

$reader->query_safe("BEGIN; SELECT load_model('renamed')");
my $lookup = "SELECT connotation_probability('w2', '+', 'renamed')";
my $before = $reader->query_safe($lookup);
run_sql($node, "BEGIN; SELECT connotation_drop('renamed'); ROLLBACK");
cmp_ok(get_table_bytes('renamed'), '>', 0, 'a drop leaves the table that a transaction is using');
is($reader->query_safe("$lookup; COMMIT"), $before, 'the table stays intact');
$reader->quit;

# Either kind of table could fill the cache.
run_sql($node, <<~'SQL');
    SELECT create_model('small', 15000);
    SELECT connotation_import(connotation_export('small'), 'small' || i) FROM generate_series(1, 24) i;
    SELECT connotation_import(connotation_export('renamed'), 'large' || i) FROM generate_series(1, 6) i;
    SQL
run_sql($node, join '', map { "SELECT load_model('$_');\n" } (map { "small$_" } 1 .. 24), (map { "large$_" } 1 .. 6));
cmp_ok(get_table_bytes('large6'), '>', 0, 'small tables leave room for a large one');
cmp_ok(get_segment_bytes() - $empty_bytes, '<=', $limit_bytes, 'both kinds together stay within the limit');

# Each scan caches the weights of 100,000 words.
run_sql($node, "SELECT connotation_train('good', '+'), connotation_train('bad', '-')");
run_sql($node, <<~'SQL');
    CREATE TABLE long_texts AS SELECT string_agg('w' || i, ' ') AS body FROM generate_series(1, 100000) i
      GROUP BY i % 5000
    SQL

sub retains_weights {
    my ($session) = @_;
    $session->query_safe('SELECT count(connotation_classify(body)) FROM long_texts');
    return $session->query_safe(
        "SELECT private_bytes > 4 * $megabyte FROM connotation_cache WHERE model = 'default'");
}

my @pool = map { $node->background_psql('postgres') } 1 .. 9;
is(join('', map { retains_weights($_) } @pool), 't' x 8 . 'f', 'only eight connections retain the weights of a scan');
my $pid = $pool[0]->query_safe('SELECT pg_backend_pid()');
(shift @pool)->quit;
$node->poll_query_until('postgres', "SELECT count(*) = 0 FROM pg_stat_activity WHERE pid = $pid")
  or die "backend $pid did not exit";
is(retains_weights($pool[-1]), 't', 'another can once one of them has exited');
$_->quit for @pool;

done_testing();
