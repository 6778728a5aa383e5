# A connection stays within connotation.cache_size and a small overhead, and leaks nothing.
use strict;
use warnings FATAL => 'all';

use Connotation;
use MeasuredSession;
use Test::More;

plan skip_all => 'needs Linux and prlimit' unless MeasuredSession::is_supported();

my $overhead = 12;    # megabytes, as docs/operations.md promises
my $word_count = is_full_size_run() ? 5_000_000  : 500_000;
my $call_count = is_full_size_run() ? 10_000_000 : 1_000_000;

# Shared memory would count as the connection's memory.
my $node = start_node('main', settings => [ 'shared_buffers = 1MB', 'connotation.shared_cache_size = 0' ]);
install_samples($node);
run_sql($node, <<~"SQL");
    SELECT connotation_train_from('SELECT body, label FROM samples');
    SELECT connotation_create('large', ARRAY(SELECT generate_series(0, 99)::text),
                              preprocess => '{markup,links,email}');  -- spelling merges sample words
    CREATE TABLE texts AS
      SELECT n / 10 AS id, string_agg(sample_word(n), ' ') AS body, (n / 10 % 100)::text AS label
      FROM generate_series(0, $word_count - 1) n GROUP BY n / 10;
    SELECT connotation_train_from('SELECT body, label FROM texts', 'large');
    SQL
note 'the model takes ', run_sql($node, 'SELECT max(bytes) FROM connotation_models'), ' bytes';

sub measure_scan {
    my ($megabytes) = @_;
    my $session = MeasuredSession->new($node);
    $session->query("SET connotation.cache_size = '${megabytes}MB'");
    my $cost = $session->measure_resources(sub { $session->query(<<~'SQL') });
        SELECT count(*) FILTER (WHERE connotation_classify(body, 'large', 0) = label),
               sum(hashfloat8(connotation_probability(body, '7', 'large')))
        FROM texts WHERE id % 3 = 0
        SQL
    $session->quit;
    note sprintf 'a cache of %d MB: %.1f MB, %.1f s', $megabytes, @$cost{qw(megabytes seconds)};
    return $cost;
}

my @sizes = is_full_size_run() ? (1, 32, 128) : (1, 8);
my $fully_cached = measure_scan(8192);
is($fully_cached->{result} =~ s/\|.*//r, int(($word_count / 10 + 2) / 3), 'every text gets its label');
cmp_ok($fully_cached->{megabytes}, '>', $sizes[-1] + $overhead, 'the whole model would not fit');
for my $megabytes (@sizes) {
    my $cost = measure_scan($megabytes);
    is($cost->{result}, $fully_cached->{result}, "$megabytes MB: the same predictions");
    cmp_ok($cost->{megabytes}, '<', $megabytes + $overhead, "$megabytes MB: within the limit");
}

{
    my $session = MeasuredSession->new($node);
    my $small   = "SET connotation.cache_size = '2MB'; SELECT count(connotation_classify(body)) FROM samples";
    $session->query($small);
    my $before = $session->get_memory_megabytes('RssAnon');
    $session->query(<<~'SQL');
        RESET connotation.cache_size;
        SET max_parallel_workers_per_gather = 0;
        SELECT count(connotation_classify(body, 'large')) FROM texts WHERE id % 3 = 0
        SQL
    $session->query($small);
    cmp_ok($session->get_memory_megabytes('RssAnon') - $before,
        '<', 2 + $overhead, 'a lowered limit takes effect even if only a loaded model is used');
    $session->quit;
}

# Asserts that $statement does not grow the backend's memory. Runs it with ":iterations" replaced by
# a tenth of $iteration_count to warm up, and then measures it with the full count.
sub assert_no_leak {
    my ($name, $iteration_count, $statement) = @_;
    my $session = MeasuredSession->new($node);
    $session->query("SET connotation.cache_size = '2MB'; SET connotation.shared_cache_size = '2MB';"
        . $statement =~ s/:iterations/int($iteration_count \/ 10)/er);
    my $cost = $session->measure_resources(
        sub { $session->query($statement =~ s/:iterations/$iteration_count/r) });
    $session->quit;
    note sprintf '%s: %.2f MB, %.1f s', $name, @$cost{qw(megabytes seconds)};
    cmp_ok($cost->{megabytes}, '<', 1, "$name: memory does not grow");
}

sub build_loop_sql { return "DO \$\$ BEGIN FOR i IN 1..:iterations LOOP @_ END LOOP; END \$\$" }

assert_no_leak('classifying', $call_count / 1000, <<~'SQL');
    SELECT count(connotation_classify(body || i))
    FROM (SELECT body, generate_series(1, :iterations) AS i FROM samples) s
    SQL
assert_no_leak('the other reading functions', $call_count / 20, build_loop_sql(<<~'SQL'));
    PERFORM connotation_tokens('très ' || i % 100), connotation_predict('superb'),
            connotation_explain('not awful'), connotation_lookup('casino');
    SQL

# Not in PL/pgSQL, which itself keeps a few bytes for each commit until the block ends.
assert_no_leak('a transaction for each text', $call_count / 100, <<~'SQL');
    SELECT $$SELECT FROM connotation_train('fine', '+'), connotation_classify('fine')$$,
           $$SELECT FROM connotation_untrain('fine', '+')$$
    FROM (SELECT generate_series(1, :iterations)) i \gexec
    SQL

# The errors come from C++, from PostgreSQL under C++, and from C++ under both.
assert_no_leak('failed calls', 10_000, build_loop_sql(map { <<~"SQL" }
    BEGIN PERFORM connotation_$_; RAISE assert_failure; EXCEPTION WHEN OTHERS THEN END;
    SQL
    "train('fine', 'no label')", "untrain('unheard of', '+')", "classify('fine', 'no model ' || i)",
    "import('\\x00')", "evaluate('SELECT ''fine'', 1 / 0')", "cross_validate('SELECT ''fine'', 7')"));

for my $call ('classify(body)', "train(body, '+')") {
    my $session = MeasuredSession->new($node);
    $session->query("SET connotation.cache_size = '2MB'");
    my $before = $session->get_memory_megabytes('RssAnon');
    $session->query(<<~"SQL");
        SELECT connotation_$call FROM (SELECT string_agg(body, ' ') FROM texts WHERE id < 50000) t (body)
        SQL
    cmp_ok($session->get_memory_megabytes('RssAnon') - $before,
        '<', 2 + $overhead, "$call: the memory for a huge text is released");
    $session->quit;
}

done_testing();
