# A query argument runs read-only, which must not outlast the call on a foreign server either.
use strict;
use warnings FATAL => 'all';

use Connotation;
use Test::More;

my $node = start_node('main');
plan skip_all => 'postgres_fdw is not installed'
  if run_sql($node, q{SELECT count(*) FROM pg_available_extensions WHERE name = 'postgres_fdw'}) == 0;
my ($host, $port) = ($node->host, $node->port);
run_sql($node, <<~"SQL");
    CREATE EXTENSION postgres_fdw;
    CREATE SERVER loopback FOREIGN DATA WRAPPER postgres_fdw
      OPTIONS (host '$host', port '$port', dbname 'postgres');
    CREATE USER MAPPING FOR CURRENT_USER SERVER loopback;
    CREATE TABLE posts AS SELECT 'good' AS body, '+' AS label;
    CREATE FOREIGN TABLE remote_posts (body text, label text) SERVER loopback OPTIONS (table_name 'posts');
    SQL

is(run_sql($node, q{SELECT connotation_train_from('TABLE remote_posts')}), 1, 'a foreign table is trained');
is(run_sql($node, <<~'SQL'), "1\n2", 'the transaction can write to it afterwards, and after an error');
    BEGIN;
    SELECT connotation_train_from('TABLE remote_posts');
    DO $$
    BEGIN
      PERFORM connotation_train_from('SELECT body, (body::integer)::text FROM remote_posts');
    EXCEPTION WHEN invalid_text_representation THEN
    END
    $$;
    INSERT INTO remote_posts VALUES ('bad', '-');
    COMMIT;
    SELECT count(*) FROM posts;
    SQL

done_testing();
