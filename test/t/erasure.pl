# A dump holds no token of a deleted row, also when many transactions delete and train at once.
use strict;
use warnings FATAL => 'all';

use Connotation;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('main',
    settings => [ 'max_prepared_transactions = 2', 'fsync = off', 'connotation.merge_fan_in = 3' ]);
install_samples($node);
run_sql($node, <<~'SQL');
    CREATE TABLE posts AS TABLE samples;
    CREATE INDEX ON posts (id);
    INSERT INTO posts
      SELECT -n, 'Zqx' || sample_word(n) || ' paid with 4111111111111111', '+' FROM generate_series(1, 4) n;
    SELECT connotation_auto_train('posts', 'body', 'label');
    SET client_min_messages = warning;
    SELECT connotation_fit('SELECT body, label FROM posts');
    SQL

# Returns whether a dump holds $token, as text or in a bytea.
sub is_in_dump {
    my ($token) = @_;
    my ($dump) = run_command([ 'pg_dump', $node->connstr('postgres') ]);
    BAIL_OUT('pg_dump failed') if $dump !~ /dump complete/;
    return index($dump, $token) >= 0 || index($dump, unpack('H*', $token)) >= 0;
}

run_sql($node, 'DELETE FROM posts WHERE id IN (-1, -2)');
ok(!is_in_dump('zqxwc'), 'the name in a deleted row is erased');
ok(is_in_dump('4111111111111111'), 'a token that other rows have is kept');

# The prepared transaction holds the erasure lock, and sees one card number left. So does the other.
run_sql($node, q{BEGIN; DELETE FROM posts WHERE id = -3; PREPARE TRANSACTION 'first'});
run_sql($node, q{SET lock_timeout = '10s'; DELETE FROM posts WHERE id = -4});
run_sql($node, q{SET lock_timeout = '10s'; INSERT INTO posts TABLE samples});
$node->restart;
run_sql($node, q{COMMIT PREPARED 'first'; SELECT connotation_train('fine', '+')});
ok(!is_in_dump('zqxw') && !is_in_dump('4111111'), 'the next commit finishes overlapping deletes');
run_sql($node, q{INSERT INTO posts VALUES (0, 'fine', '+')});

# Each client inserts, changes and deletes its own rows, whose tokens the others use too.
my $writer = <<~'SQL';
    \set n random(1, 6)
    \set id 2000 + :client_id
    BEGIN ISOLATION LEVEL REPEATABLE READ;
    INSERT INTO posts VALUES (:id, 'zqx' || sample_word(:n) || ' ' || sample_text(:n), '+');
    COMMIT;
    UPDATE posts SET body = 'kept' || sample_word(:n) || ' ' || body, label = '-' WHERE id = :id;
    BEGIN ISOLATION LEVEL REPEATABLE READ;
    DELETE FROM posts WHERE id = :id;
    COMMIT;
    SQL
my $reader = <<~'SQL';
    SELECT 1 / (count(*) = 0)::int FROM connotation_counts WHERE token = '' OR count < 0;
    SELECT count(connotation_classify(body)) FROM samples WHERE id < 20;
    SQL
my $transaction_count = is_full_size_run() ? 1000 : 30;
my $run = start_pgbench($node, [ '--client=5', "--transactions=$transaction_count" ],
    ($writer) x 12, $reader, 'SELECT connotation_compact()');
is(finish_pgbench($run), '', 'no transaction fails, and every count keeps its token');
run_sql($node, q{INSERT INTO posts VALUES (0, 'keptwc', '+')});
ok(!is_in_dump('zqxw'), 'concurrent deletes are erased');
is(run_sql($node, 'SELECT count(*) FROM connotation_segments WHERE format = 0'),
    0, 'no erasure request remains');
assert_trained_on($node, 'default', q{SELECT body, label FROM posts UNION ALL VALUES ('fine', '+')},
    'the counts are exact');
assert_no_orphan_rows($node, 'no orphan rows remain');

done_testing();
