# The SQL examples for Citus in docs/scale-out.md, on a coordinator and two workers.
use strict;
use warnings FATAL => 'all';

use Connotation;
use PostgreSQL::Test::Utils;
use Test::More;

my ($share_directory) = run_command([qw(pg_config --sharedir)]);
plan skip_all => 'Citus is not installed' unless -f "$share_directory/extension/citus.control";

my ($section) = slurp_file('docs/scale-out.md') =~ /^## Citus\n(.*?)(?=^## |\z)/ms;
my %example_sql;
@example_sql{qw(set_up send train classify label_existing label_new)} = $section =~ /```sql\n(.*?)```/gs;

my ($coordinator, @workers) = map {
    start_node(
        $_,
        no_extension => 1,
        settings     => [
            'shared_preload_libraries = citus',
            "listen_addresses = '127.0.0.1'",
            "citus.node_conninfo = 'sslmode=disable'",
            'citus.shard_count = 4'
        ])
} qw(coordinator worker_0 worker_1);
run_sql($_, 'CREATE EXTENSION citus') for $coordinator, @workers;

sub add_worker {
    my ($worker) = @_;
    run_sql($coordinator, "SELECT citus_add_node('127.0.0.1', " . $worker->port . ')');
}

run_sql($coordinator, "SELECT citus_set_coordinator_host('127.0.0.1', " . $coordinator->port . ')');
add_worker($workers[0]);
run_sql($coordinator, $example_sql{set_up});
add_worker($workers[1]);    # gets the extension when it joins
install_samples($coordinator);
run_sql($coordinator, <<~'SQL');
    CREATE TABLE posts (id integer PRIMARY KEY, body text, label text, mood text);
    SELECT create_distributed_table('posts', 'id');
    INSERT INTO posts SELECT * FROM samples WHERE id = 1;
    SQL

like(run_and_get_error($coordinator, $example_sql{train}), qr/model "mood" does not exist/,
    "a worker's error reaches the caller");
run_sql($coordinator, "@example_sql{qw(send train)}");
assert_trained_on($coordinator, 'mood', 'SELECT body, label FROM samples WHERE id = 1',
    'a shard may be empty');

run_sql($coordinator, "INSERT INTO posts SELECT * FROM samples WHERE id > 1; @example_sql{qw(train send)}");
assert_trained_on($coordinator, 'mood', 'SELECT body, label FROM samples',
    "the shards' counts equal those from one server");
my $digest = get_counts_digest($coordinator, 'mood');
is(get_counts_digest($_, 'mood'), $digest, $_->name . ' has the model') for @workers;

run_sql($coordinator, "INSERT INTO posts VALUES (0, 'fine', 'no such label')");
like(run_and_get_error($coordinator, $example_sql{train}), qr/no such label/, 'a shard fails');
is(get_counts_digest($coordinator, 'mood'), $digest, 'and the model does not change');
run_sql($coordinator, 'DELETE FROM posts WHERE id = 0');

is(run_sql($coordinator, $example_sql{classify}), "+|250\n-|250\n0|250\nu|250", 'the workers classify');
for my $step (qw(classify label_existing)) {
    my $plan = run_sql($coordinator, "SET citus.explain_all_tasks = on; EXPLAIN VERBOSE $example_sql{$step}");
    like($plan, qr/Query: [^\n]*connotation_classify\([^\n]*\n\s*Node: host=127.0.0.1 port=${\ $_->port} /,
        "$step: the plan calls the function on " . $_->name)
      for @workers;
}

my $correct_count = 'SELECT count(*) FROM posts WHERE mood = label';
run_sql($coordinator, $example_sql{label_existing});
is(run_sql($coordinator, $correct_count), 1000, 'the upsert labels every row');
run_sql($coordinator, <<~"SQL");
    $example_sql{label_new}
    INSERT INTO posts SELECT 1000 + id, body, label FROM samples;
    UPDATE posts SET mood = NULL WHERE id <= 100;
    SQL
is(run_sql($coordinator, $correct_count), 2000, 'the trigger labels inserted and cleared rows');

for my $statement (
    "SELECT connotation_auto_label('posts', 'body', 'label', 'mood')",
    "SELECT connotation_auto_train('posts', 'body', 'label')",
    "CALL connotation_backfill('posts', 'mood')",
    "SELECT connotation_detach('posts')")
{
    is(run_and_get_error($coordinator, $statement),
        '0A000: table "posts" is distributed by Citus', $statement);
}

like(run_and_get_error($coordinator, "SELECT count(connotation_train(body, label, 'mood')) FROM posts"),
    qr/^0A000: cannot change model "mood" from a shard/, 'a query cannot train on the workers');
is(get_counts_digest($_, 'mood'), $digest, $_->name . ' keeps its copy of the model') for @workers;

is(run_sql($coordinator, <<~'SQL') =~ s/\A\s+//r, "0\n\n-|t", 'triggers from before distribution');
    CREATE TABLE notes (id integer PRIMARY KEY, body text, label text, mood text, probability real);
    SELECT connotation_auto_label('notes', 'body', 'mood', 'mood', probability_column => 'probability');
    SELECT connotation_auto_train('notes', 'body', 'label');
    SET citus.enable_unsafe_triggers = on;
    SELECT create_distributed_table('notes', 'id');
    INSERT INTO notes SELECT id, body FROM samples WHERE id = 1 RETURNING mood, probability > 0.7;
    SQL
like(run_sql($coordinator, "SELECT status FROM connotation_triggers WHERE action = 'train'"),
    qr/distributed by Citus/, 'the status reports a distributed source table');
like(run_and_get_error($coordinator, "SELECT connotation_refresh('default')"),
    qr/^0A000/, 'which cannot be counted again');
like(run_and_get_error($coordinator, "UPDATE notes SET label = '+'"),
    qr/^0A000: cannot change model "default" from a shard/, 'and whose trigger cannot train a worker');

run_sql($coordinator, <<~"SQL");
    SELECT connotation_fit('SELECT body, label FROM posts WHERE id <= 400', 'mood');
    $example_sql{send}
    CREATE ROLE app;
    GRANT SELECT ON posts TO app;
    ALTER ROLE app LOGIN;
    SELECT check_result(success, result)
    FROM run_command_on_all_nodes(\$\$SELECT connotation_grant('app', 'classify', 'mood')\$\$);
    SQL
my $probabilities = "SELECT sum(hashfloat8(connotation_probability(body, '+', 'mood')))";
is(run_sql($coordinator, "SET ROLE app; $probabilities FROM posts WHERE id <= 1000"),
    run_sql($coordinator, "$probabilities FROM samples"),
    "a granted role gets a fitted model's probabilities from the workers");

done_testing();
