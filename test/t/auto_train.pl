# After random concurrent writes with rollbacks, an auto-trained model has the counts of a new model
# trained on its source table.
use strict;
use warnings FATAL => 'all';

use Connotation;
use Test::More;

my $node = start_node('main', settings => ['deadlock_timeout = 20ms']);
install_samples($node);
run_sql($node, <<~'SQL');
    CREATE TABLE reviews (id integer PRIMARY KEY, body text, label text, prediction text);
    INSERT INTO reviews SELECT * FROM samples WHERE id <= 100;
    SELECT connotation_auto_train('reviews', 'body', 'label');
    SELECT connotation_auto_label('reviews', 'body', 'prediction');
    CREATE FUNCTION sample_label_or_null(n bigint) RETURNS text IMMUTABLE
      RETURN CASE WHEN n % 7 <> 0 THEN sample_label(n / 7) END;
    SQL

# Few rows and few texts, so that writers collide and rows share counts.
my $random_variables = "\\set id random(1, 150)\n\\set n random(1, 200)\n";
my @writes = map { "$random_variables$_;\n" } (
    'INSERT INTO reviews SELECT id, sample_text(:n + id), sample_label_or_null(:n + id)
       FROM generate_series(:id, :id + 3) id ON CONFLICT DO NOTHING',
    'INSERT INTO reviews VALUES (:id, sample_text(:n), sample_label_or_null(:n))
       ON CONFLICT (id) DO UPDATE SET body = excluded.body, label = excluded.label',
    'UPDATE reviews SET body = sample_text(:n) WHERE id = :id',
    'UPDATE reviews SET label = sample_label_or_null(:n) WHERE id BETWEEN :id AND :id + 2',
    'DELETE FROM reviews WHERE id BETWEEN :id AND :id + 1',
    'MERGE INTO reviews USING generate_series(:id, :id + 1) target_id ON id = target_id
       WHEN MATCHED AND :n % 3 = 0 THEN DELETE
       WHEN MATCHED THEN UPDATE SET body = sample_text(:n), label = sample_label(:n)');
my $any_write =
  "\\set write_index random(0, $#writes)\n\\if false\n"
  . join('', map { "\\elif :write_index = $_\n$writes[$_]" } keys @writes)
  . "\\endif\n";

# Returns a pgbench script of three writes at isolation $level. The second write is rolled back with
# probability 1/3, and the whole transaction with probability 1/5.
sub build_transaction_script {
    my ($level) = @_;
    return <<~"SCRIPT";
        BEGIN ISOLATION LEVEL $level;
        \\if random(1, 150) = 1
          TRUNCATE reviews;
          INSERT INTO reviews SELECT * FROM samples WHERE id <= 50;
        \\endif
        $any_write
        SAVEPOINT s;
        $any_write
        \\if random(1, 3) = 1
          ROLLBACK TO s;
        \\endif
        $any_write
        \\if random(1, 5) = 1
          ROLLBACK;
        \\else
          COMMIT;
        \\endif
        SCRIPT
}

my $trained_rows_query = 'SELECT body, label FROM reviews WHERE label IS NOT NULL';
my @levels = ('READ COMMITTED', 'REPEATABLE READ', 'SERIALIZABLE');
my $transactions = is_full_size_run() ? 3000 : 50;
for my $mix ((map { [$_] } @levels), \@levels) {
    my $name = lc join ', ', @$mix;
    my $before = get_counts_digest($node, 'default');
    my $run = start_pgbench(
        $node,
        [ '--client=4', "--transactions=$transactions", '--max-tries=1000' ],
        map { build_transaction_script($_) } @$mix);
    is(finish_pgbench($run), '', "$name: every transaction succeeds");
    isnt(get_counts_digest($node, 'default'), $before, "$name: the model changes");
    assert_trained_on($node, 'default', $trained_rows_query, "$name: the counts match the table");
}
assert_no_orphan_rows($node, 'no orphan rows');

done_testing();
