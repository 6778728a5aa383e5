# A connection returns the memory of bulk training to the operating system.
use strict;
use warnings FATAL => 'all';

use Connotation;
use MeasuredSession;
use Test::More;

plan skip_all => 'needs Linux and prlimit' unless MeasuredSession::is_supported();

my $node = start_node('main');
run_sql($node, <<~'SQL');
    CREATE TABLE texts WITH (parallel_workers = 1) AS
      SELECT string_agg(md5(n::text), ' ') AS body, '+' AS label
      FROM generate_series(1, 100000) n GROUP BY n / 10;
    SQL

# The counts take about 14 MB when they are stored.
my %statements = (
    'a parallel train_from' => <<~'SQL',
        SET max_parallel_workers_per_gather = 1;
        SET parallel_setup_cost = 0;
        SELECT connotation_train_from('SELECT body, label FROM texts')
        SQL
    'a failed train_from' => <<~'SQL',
        DO $$ BEGIN
          PERFORM connotation_train_from($q$TABLE texts UNION ALL SELECT 'fine', 'no label'$q$);
          RAISE assert_failure;
        EXCEPTION WHEN invalid_parameter_value THEN END $$
        SQL
    'auto_train' => "SELECT connotation_auto_train('texts', 'body', 'label')");

for my $name (sort keys %statements) {
    my $session = MeasuredSession->new($node);
    my $before  = $session->get_memory_megabytes('RssAnon');
    $session->query($statements{$name});
    cmp_ok($session->get_memory_megabytes('RssAnon') - $before, '<', 5, "$name: the memory is released");
    $session->quit;
}

done_testing();
