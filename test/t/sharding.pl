# A table sharded with postgres_fdw: each shard counts and classifies its own rows, and the
# coordinator adds up the counts and publishes the model.
use strict;
use warnings FATAL => 'all';

use Connotation;
use Test::More;

my $coordinator = start_node('coordinator', allows_streaming => 'logical');
install_samples($coordinator);
run_sql($coordinator, <<~'SQL');
    CREATE EXTENSION postgres_fdw;
    SELECT connotation_create('mood', locale => 'en', threshold => 0.6);
    CREATE PUBLICATION models
      FOR TABLE connotation_settings, connotation_segments, connotation_pages;
    CREATE TABLE posts (id integer, body text, label text) PARTITION BY HASH (id);
    CREATE TABLE post_counts (data bytea);
    CREATE TABLE post_moods (id integer, mood text);
    SQL

my $source = $coordinator->connstr('postgres') =~ s/'/''/gr;
my @shards = map { start_node("shard_$_") } 0, 1;
while (my ($i, $shard) = each @shards) {
    run_sql($shard, <<~"SQL");
        CREATE SUBSCRIPTION shard_$i CONNECTION '$source' PUBLICATION models;
        CREATE TABLE posts (id integer, body text, label text);
        CREATE VIEW post_counts AS SELECT connotation_tally(body, label, 'mood') AS data FROM posts;
        CREATE VIEW post_moods AS SELECT id, connotation_classify(body, 'mood') AS mood FROM posts;
        SQL
    my ($host, $port) = ($shard->host, $shard->port);
    run_sql($coordinator, <<~"SQL");
        CREATE SERVER shard_$i FOREIGN DATA WRAPPER postgres_fdw
          OPTIONS (host '$host', port '$port', dbname 'postgres', async_capable 'true');
        CREATE USER MAPPING FOR CURRENT_USER SERVER shard_$i;
        CREATE FOREIGN TABLE posts_$i PARTITION OF posts FOR VALUES WITH (MODULUS 2, REMAINDER $i)
          SERVER shard_$i OPTIONS (table_name 'posts');
        CREATE FOREIGN TABLE post_counts_$i () INHERITS (post_counts)
          SERVER shard_$i OPTIONS (table_name 'post_counts');
        CREATE FOREIGN TABLE post_moods_$i () INHERITS (post_moods)
          SERVER shard_$i OPTIONS (table_name 'post_moods');
        SQL
}
$_->wait_for_subscription_sync($coordinator, $_->name) for @shards;

sub retrain_and_check {
    my ($name) = @_;
    run_sql($coordinator, <<~'SQL');
        BEGIN;
        SELECT connotation_reset('mood');
        SELECT connotation_import(data, 'mood', 'add') FROM post_counts WHERE data IS NOT NULL;
        COMMIT;
        SQL
    assert_trained_on($coordinator, 'mood', 'SELECT body, label FROM posts', $name);
}

run_sql($coordinator, 'INSERT INTO posts SELECT * FROM samples WHERE id = 1');
retrain_and_check('a shard may be empty');
run_sql($coordinator, 'INSERT INTO posts SELECT * FROM samples WHERE id > 1');
cmp_ok(run_sql($_, 'SELECT count(*) FROM posts'), '>', 400, $_->name . ' has its share') for @shards;
retrain_and_check("the shards' counts add up");

$coordinator->wait_for_catchup($_->name) for @shards;
is(get_counts_digest($_, 'mood'), get_counts_digest($coordinator, 'mood'), $_->name . ' has the model')
  for @shards;
is(run_sql($coordinator, <<~'SQL'), '1000|1000', 'the shards classify as the coordinator would');
    SELECT count(*) FILTER (WHERE mood = label),
           count(*) FILTER (WHERE mood = connotation_classify(body, 'mood'))
    FROM post_moods JOIN samples USING (id)
    SQL

my $plan = run_sql($coordinator, "EXPLAIN VERBOSE SELECT id FROM post_moods WHERE mood = '-'");
is(scalar(() = $plan =~ /Remote SQL: SELECT id FROM public.post_moods WHERE .*mood = '-'/g),
    2, 'only the matching rows leave the shards');
is(scalar(() = run_sql($coordinator, 'EXPLAIN SELECT * FROM post_counts') =~ /Async Foreign Scan/g),
    2, 'the shards count at the same time');

run_sql($coordinator, "UPDATE posts SET label = '+' WHERE id <= 100; DELETE FROM posts WHERE id > 900");
retrain_and_check('training again counts nothing twice');

done_testing();
