# Triggers through restores, test cleaners, an update from 0.1.0, a subscription, other encodings
# and a cancelled backfill.
use strict;
use warnings FATAL => 'all';

use Connotation;
use IPC::Run;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('main', allows_streaming => 'logical');
my $dump = PostgreSQL::Test::Utils::tempdir() . '/dump';

# Returns the output of $statements followed by their warnings and errors.
sub run_and_get_messages {
    my ($statements, $database) = @_;
    my (undef, $output, $errors) = $node->psql($database, $statements);
    return join "\n", $output, $errors =~ /(?:WARNING|ERROR):  (.*)/g;
}

sub restore_into {
    my ($database, @options) = @_;
    run_sql($node, "CREATE DATABASE $database; GRANT CREATE ON DATABASE $database TO app");
    $node->command_ok([ 'pg_restore', '--exit-on-error', "--dbname=$database", @options, $dump ],
        "pg_restore @options");
}

install_samples($node);
run_sql($node, <<~'SQL');
    CREATE ROLE app;
    CREATE SCHEMA app AUTHORIZATION app;
    SELECT connotation_create('m'), connotation_grant('app', 'train', 'm');
    SET ROLE app;
    CREATE TABLE app.tickets (dropped integer, id integer, tenant text DEFAULT 'm', body text, label text,
                              prediction text) PARTITION BY RANGE (id);
    ALTER TABLE app.tickets DROP dropped;
    CREATE TABLE app.low PARTITION OF app.tickets FOR VALUES FROM (0) TO (50);
    SELECT connotation_auto_train('app.tickets', NULL, 'label', model_column => 'tenant', body_expression => 'lower(body)');
    SELECT connotation_auto_label('app.tickets', 'body', 'prediction', 'm', 0);
    CREATE TABLE app.high PARTITION OF app.tickets DEFAULT;
    RESET ROLE;
    INSERT INTO app.tickets (id, body, label) SELECT * FROM samples WHERE id <= 100;
    SQL
$node->command_ok([ 'pg_dump', '--format=custom', "--file=$dump", 'postgres' ], 'pg_dump');

my $insert = q{INSERT INTO app.tickets (id, body, label) VALUES (0, 'superb', '+'), (1, 'awful', '-') RETURNING prediction};
restore_into('restored', '--use-set-session-authorization');
is(run_sql($node, 'TABLE connotation_triggers', 'restored'), run_sql($node, 'TABLE connotation_triggers'),
    'every trigger is restored');
is(run_and_get_messages("TRUNCATE app.high; $insert", 'restored'), "+\n-", 'the restored triggers fire');
assert_trained_on($node, 'm', 'SELECT body, label FROM app.tickets', 'the model follows', 'restored');
like(run_and_get_error($node, 'ALTER TABLE app.tickets DROP body', 'restored'),
    qr/^2BP01/, 'the restored triggers protect their columns');

my $unlabelled = qr/\A\s*could not label .* does not exist\ncould not train .* does not exist.*\z/;
restore_into('schema_only', '--schema-only');
like(run_and_get_messages($insert, 'schema_only'), $unlabelled, 'a schema-only restore accepts writes');
run_sql($node, <<~'SQL', 'restored');
    SELECT 'TRUNCATE ' || string_agg(format('%I.%I', schemaname, tablename), ', ')
    FROM pg_tables WHERE schemaname IN ('public', 'app') \gexec
    SQL
like(run_and_get_messages($insert, 'restored'), $unlabelled, 'truncating every table leaves them writable');

# The dump of 0.1.0 has the table reviews, which auto-trains the model graham.
run_sql($node, 'CREATE DATABASE legacy');
run_sql($node, slurp_file('test/fixtures/0.1.0/dump.sql') =~ s/^(?:GRANT|REVOKE|SET SESSION|RESET SESSION) .*$//mgr, 'legacy');
is(run_sql($node, 'SELECT DISTINCT status FROM connotation_triggers', 'legacy'), 'ok', 'triggers from 0.1.0 are ok');
my $legacy_digest = get_counts_digest($node, 'graham', 'legacy');
run_sql($node, <<~'SQL', 'legacy');
    ALTER TABLE reviews RENAME body TO content;
    SELECT connotation_alter('graham', threshold => 0.8);
    SELECT connotation_refresh('graham') FROM generate_series(1, 2);
    SQL
is(get_counts_digest($node, 'graham', 'legacy'), $legacy_digest, 'refreshing a 0.1.0 model counts nothing twice');

# Counts from 0.1.0 do not record their origin. A bayes model that holds only those of its table
# takes the default steps; one that holds more keeps them all, and stays without preprocessing.
run_sql($node, <<~'SQL', 'legacy');
    CREATE TABLE exact (body text, label text);
    INSERT INTO exact VALUES ('<b>superb</b>', '+'), ('awful', '-');
    CREATE TABLE mixed AS TABLE exact;
    SELECT connotation_create(model, preprocess => '{}'), connotation_train_from('TABLE exact', model)
    FROM unnest('{exact,mixed}'::text[]) model;
    SELECT connotation_train('extra superb', '+', 'mixed');
    UPDATE connotation_settings SET preprocess = 0 WHERE model IN ('exact', 'mixed');
    INSERT INTO mixed VALUES ('unseen', '-');
    CREATE TRIGGER t AFTER INSERT OR DELETE ON exact FOR EACH ROW EXECUTE FUNCTION connotation_learn_row(body, label, exact);
    CREATE TRIGGER t AFTER INSERT OR DELETE ON mixed FOR EACH ROW EXECUTE FUNCTION connotation_learn_row(body, label, mixed);
    DELETE FROM exact WHERE label = '-';
    DELETE FROM mixed WHERE body = 'awful';
    SELECT connotation_refresh('exact'), connotation_refresh('mixed'), connotation_refresh('mixed');
    SQL
is(run_sql($node, <<~'SQL', 'legacy'), "exact|t|superb 1\nmixed|f|b 1, extra 1, superb 2, unseen 1", 'legacy counts');
    SELECT model, preprocess <> '{}', string_agg(token || ' ' || count, ', ' ORDER BY token)
    FROM connotation_models JOIN connotation_counts USING (model)
    WHERE model IN ('exact', 'mixed') AND kind = 'word' AND token ~ '^[a-z]+$' GROUP BY 1, 2 ORDER BY 1
    SQL

# The update adopts the triggers of 0.1.0, and rejects arguments that 0.1.0 did not check.
run_sql($node, 'CREATE DATABASE updated');
run_sql($node, <<~'SQL', 'updated');
    CREATE EXTENSION connotation VERSION '0.1.0';
    CREATE TABLE posts (body varchar(9), label text);
    CREATE TRIGGER t BEFORE INSERT ON posts FOR EACH ROW EXECUTE FUNCTION connotation_label_row(body, label, 'default');
    CREATE TRIGGER forged BEFORE INSERT ON posts FOR EACH ROW
      EXECUTE FUNCTION connotation_label_row(body, label, '', '', '', 'model_column=body', 'installer=app');
    ALTER TABLE posts ALTER body TYPE text;
    SQL
like(run_and_get_error($node, 'ALTER EXTENSION connotation UPDATE', 'updated'),
    qr/^55000: .* has 7 arguments/, 'the update rejects a forged trigger');
is(run_sql($node, <<~'SQL', 'updated'), '+', 'an updated trigger follows a rename');
    DROP TRIGGER forged ON posts;
    ALTER EXTENSION connotation UPDATE;
    SELECT FROM connotation_train('superb', '+'), connotation_train('awful', '-') awful;
    SELECT FROM connotation_alter('default', threshold => 0);
    ALTER TABLE posts RENAME body TO content;
    INSERT INTO posts VALUES ('superb') RETURNING label;
    SQL

# The subscription is created after the triggers. Its slot is made first, as both ends share a server.
my $reviews = 'CREATE TABLE reviews (id integer PRIMARY KEY, body text, label text)';
run_sql($node, "CREATE DATABASE subscriber; $reviews; CREATE PUBLICATION reviews FOR TABLE reviews");
run_sql($node, "INSERT INTO reviews SELECT * FROM samples WHERE id <= 20");
run_sql($node, "SELECT pg_create_logical_replication_slot('reviews', 'pgoutput')");
my $auto_train = q{SELECT connotation_auto_train('reviews', 'body', 'label')};
my $source = $node->connstr('postgres') =~ s/'/''/gr;
is(run_sql($node, <<~"SQL", 'subscriber'), "0\nthe writes of a subscription fire no trigger", 'status shows a subscription');
    CREATE EXTENSION connotation;
    $reviews;
    $auto_train;
    CREATE SUBSCRIPTION reviews CONNECTION '$source' PUBLICATION reviews WITH (create_slot = false);
    SELECT status FROM connotation_triggers;
    SQL
$node->poll_query_until('subscriber', q{SELECT bool_and(srsubstate IN ('s', 'r')) FROM pg_subscription_rel}) or die 'no first copy';
is(run_sql($node, "$auto_train; SELECT status FROM connotation_triggers", 'subscriber'),
    "20\nok", 'a second call follows the subscription');
run_sql($node, <<~'SQL');
    TRUNCATE reviews;
    INSERT INTO reviews SELECT * FROM samples WHERE id <= 30;
    UPDATE reviews SET label = '+' WHERE id <= 10;
    DELETE FROM reviews WHERE id > 25;
    SQL
$node->wait_for_catchup('reviews');
assert_trained_on($node, 'default', 'SELECT body, label FROM reviews', 'replicated writes train', 'subscriber');
run_sql($node, 'DROP SUBSCRIPTION reviews', 'subscriber');

# \xe9 is not valid UTF-8, and \x81 has no equivalent in it.
for my $case ([ 'SQL_ASCII', '\xe9' ], [ 'WIN1252', '\x81' ]) {
    my ($encoding, $byte) = @$case;
    my $database = lc $encoding;
    run_sql($node, "CREATE DATABASE $database TEMPLATE template0 ENCODING '$encoding'");
    is(run_and_get_messages(<<~"SQL", $database),
        CREATE EXTENSION connotation;
        CREATE TABLE posts (body text, label text, prediction text);
        INSERT INTO posts VALUES ('superb', '+'), ('awful', '-');
        SELECT FROM connotation_auto_train('posts', 'body', 'label'),
                    connotation_auto_label('posts', 'body', 'prediction', threshold => 0);
        DO \$\$ BEGIN
          EXECUTE format('ALTER TABLE posts ADD %1\$I integer; ALTER TABLE posts ALTER %1\$I TYPE bigint;
                          ALTER TABLE posts RENAME %1\$I TO other', E'caf$byte');
        END \$\$;
        INSERT INTO posts VALUES ('superb'), (E'superb $byte'), (E'awful $byte') RETURNING coalesce(prediction, 'none');
        SQL
        qq{+\nnone\nnone\ncould not label a row of table "posts": its text cannot be converted to UTF-8},
        "$encoding: a badly encoded column name or text fails nothing");
}

# A backfill that waits for a locked row holds no other row, and keeps its batches when cancelled.
run_sql($node, <<~'SQL');
    CREATE TABLE posts AS SELECT id, body, NULL::text AS label FROM samples;
    SELECT connotation_auto_label('posts', 'body', 'label', 'm', 0);
    SQL
my $locker = $node->background_psql('postgres');
$locker->query_safe('BEGIN; SELECT FROM posts WHERE id = 550 FOR UPDATE');
my $call = q{CALL connotation_backfill('posts', 'label', batch_size => 100)};
my $backfill = IPC::Run::start([ 'psql', '-X', '-c', $call, $node->connstr('postgres') ],
    '>&', \my $output, IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default));
$node->poll_query_until('postgres', 'SELECT count(label) = 549 FROM posts') or die 'no backfill';
is(run_and_get_error($node, "SET lock_timeout = '10s'; SELECT FROM posts WHERE id <> 550 FOR UPDATE"),
    '', 'other rows can be locked meanwhile');
run_sql($node, q{SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE query LIKE 'CALL%'});
$backfill->finish;
like($output, qr/canceling statement due to user request/, 'a backfill can be cancelled');
$locker->quit;
like(($node->psql('postgres', $call))[2], qr/\b451 rows updated/, 'a second run labels the rest');

done_testing();
