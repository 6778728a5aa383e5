# Eight clients train, untrain and classify at once, and the model ends with exact counts.
#
# Each transaction also records its texts in an ordinary table, which gives the expected counts.
use strict;
use warnings FATAL => 'all';

use Connotation;
use Test::More;

# Test servers allow a fifth of the usual connections, which would shrink the predicate lock table too.
my $node = start_node('main',
    settings => [
        'autovacuum_naptime = 1',               'client_min_messages = error',
        'max_pred_locks_per_transaction = 320', 'connotation.merge_fan_in = 3'
    ]);
install_samples($node);
run_sql($node, 'CREATE TABLE trained_rows (n bigint, client integer); CREATE INDEX ON trained_rows (client)');
my $trained_rows_query = 'SELECT sample_text(n), sample_label(n) FROM trained_rows';

my $train_batch = <<~'SQL';
    \set n random(1, 100000)
    \set texts random_exponential(1, 40, 8)
    WITH new AS (INSERT INTO trained_rows SELECT :n + i, :client_id FROM generate_series(1, :texts) i
                 RETURNING n)
      SELECT count(connotation_train(sample_text(n), sample_label(n))) FROM new;
    SQL
my $train = "BEGIN;\n$train_batch${train_batch}COMMIT;";
my $abort = "BEGIN;\n${train_batch}SAVEPOINT s;\n${train_batch}ROLLBACK TO s;\nCOMMIT;\n"
  . "BEGIN;\n${train_batch}ROLLBACK;";
my $untrain = <<~'SQL';
    WITH old AS (DELETE FROM trained_rows
                 WHERE ctid = (SELECT ctid FROM trained_rows WHERE client = :client_id LIMIT 1)
                 RETURNING n)
      SELECT connotation_untrain(sample_text(n), sample_label(n)) FROM old;
    SQL

# Divides by zero unless the model and the table agree in this snapshot, and the session's cache
# contains a word exactly when the tables do.
my $read = <<~'SQL';
    \set n random(5000, 9999)
    SELECT 1 / (texts = (SELECT count(*) FROM trained_rows))::integer,
           1 / (trained < 2 OR (connotation_probability(sample_word(:n), '+') IS NOT NULL)
                               = EXISTS (SELECT FROM connotation_lookup(sample_word(:n))
                                         WHERE kind = 'word'))::integer
    FROM (SELECT sum(texts) AS texts, count(*) FILTER (WHERE texts > 0) AS trained
          FROM connotation_labels WHERE model = 'default') l;
    SQL

# Maintenance operations that leave the counts unchanged.
my $manage = <<~'SQL';
    SELECT connotation_compact();
    SELECT connotation_fit('SELECT body, label FROM samples WHERE id <= 20');
    BEGIN;
    SELECT connotation_reset('default');
    SELECT connotation_train_from('SELECT sample_text(n), sample_label(n) FROM trained_rows');
    COMMIT;
    SELECT connotation_prune('default', 1);
    \sleep 50 ms
    SQL

my $transactions = is_full_size_run() ? 2000 : 100;

sub start_clients {
    my ($level, $options, @scripts) = @_;
    local $ENV{PGOPTIONS} = '-c default_transaction_isolation=' . $level =~ s/ /\\ /r;
    return start_pgbench($node, [ '--client=8', "--transactions=$transactions", @$options ], @scripts);
}

sub check_model {
    my ($name) = @_;
    assert_trained_on($node, 'default', $trained_rows_query, "$name: exact counts");
    cmp_ok(run_sql($node, 'SELECT count(*) FROM connotation_segments'), '<=', 30, "$name: few segments");
    assert_no_orphan_rows($node, "$name: no orphan rows");
}

for my $level ('read committed', 'repeatable read', 'serializable') {
    run_sql($node, "TRUNCATE trained_rows; SELECT connotation_reset('default')");

    # Only the readers may retry, as any serializable reader must.
    my @runs = (start_clients($level, [], $train, $abort), start_clients($level, ['--max-tries=100'], $read));
    is(finish_pgbench($runs[0]), '', "$level: no trainer fails");
    is(finish_pgbench($runs[1]), '', "$level: every reader sees a consistent model");
    check_model("$level, training");

    my @retry = $level eq 'serializable' ? '--max-tries=1000' : ();
    is(finish_pgbench(start_clients($level, \@retry, $train, $untrain, $read)), '', "$level: untraining");
    check_model("$level, untraining");
}

# The fitted rows must also be trained, or the fitted weights would have words without counts.
run_sql($node, <<~"SQL");
    TRUNCATE trained_rows;
    INSERT INTO trained_rows SELECT id FROM samples WHERE id <= 100;
    SELECT connotation_reset('default');
    SELECT connotation_train_from('$trained_rows_query');
    SQL
my @runs = (
    start_clients('read committed', [], $train, $read),
    start_pgbench($node, ['--transactions=10'], $manage),
    start_pgbench($node, ['--transactions=5'],
        join '', map { "REINDEX TABLE CONCURRENTLY connotation_$_;\n" } qw(segments pages pending)));
is(finish_pgbench($_), '', 'training and reading succeed during maintenance') for @runs;
check_model('maintenance');

unlike(PostgreSQL::Test::Utils::slurp_file($node->logfile), qr/deadlock|WARNING/,
    'the log has no deadlock or warning');

done_testing();
