# Results do not depend on the database's encoding, collation, schema, search path or query plan.
use strict;
use warnings FATAL => 'all';

use Connotation;
use Test::More;

local $ENV{PGCLIENTENCODING} = 'UTF8';
my $node = start_node('main');

# Creates $database with $options, and returns a model's output there for text that every tested
# encoding can represent.
sub run_in_new_database {
    my ($database, $options) = @_;
    run_sql($node, "CREATE DATABASE $database TEMPLATE template0 $options");
    run_sql($node, 'CREATE EXTENSION connotation', $database);
    return run_sql($node, <<~'SQL', $database);
        SELECT connotation_create('Größe', '{Süß,ÄRGER}', negators => '{ningún}');
        SELECT connotation_create(name) FROM unnest('{a,B,_c,Z,é}'::text[]) name;
        CREATE TABLE avis (corps text, "étiquette" text, "idée" text);
        INSERT INTO avis VALUES ('TRÈS BON café, It is', 'süß'), ('ningún Straße déçu', 'ärger');
        SELECT connotation_auto_train('avis', 'corps', 'étiquette', 'Größe');
        SELECT connotation_auto_label('avis', 'corps', 'idée', 'Größe', 0);
        INSERT INTO avis VALUES ('très CAFÉ') RETURNING "idée";
        SELECT connotation_tokens('Ça DÉÇOIT, señor', 'Größe');
        SELECT * FROM connotation_predict('ningún STRASSE', 'Größe');
        SELECT * FROM connotation_lookup('Café', 'Größe');
        SELECT token, kind, label, weight FROM connotation_explain('très bon', 'Größe');
        SELECT count(bar) FROM connotation_top_tokens('süß', 'Größe');
        SELECT * FROM connotation_evaluate('SELECT corps, "étiquette" FROM avis', 'Größe');
        SELECT model, labels FROM connotation_models ORDER BY model COLLATE "C";
        SELECT md5(connotation_export('Größe'));
        SQL
}

my $expected = run_in_new_database('utf8', '');
like($expected, qr/^Süß\n\{ça,déçoit,señor\}$/m, 'UTF8: a label and tokens');
is(run_in_new_database(lc, "ENCODING '$_'"), $expected, "$_: the same") for qw(LATIN1 WIN1252 SQL_ASCII);

SKIP: {
    skip 'this server has no ICU collations', 3
      if run_sql($node, q{SELECT count(*) FROM pg_collation WHERE collname = 'und-x-icu'}) == 0;
    is(run_in_new_database("icu_$_", "LOCALE_PROVIDER icu ICU_LOCALE '$_'"), $expected,
        "ICU collation $_: the same")
      for qw(tr sv);
    is(run_sql($node, <<~'SQL', 'utf8'), 'Süß', 'arguments may have a nondeterministic collation');
        CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
        SELECT connotation_classify('très bon' COLLATE loose, 'Größe' COLLATE loose, 0);
        SQL
}

# EUC_JP has two codes for U+2252, and converting 0xadf0 to UTF-8 and back gives 0xa2e2.
run_sql($node, q{CREATE DATABASE euc_jp TEMPLATE template0 ENCODING 'EUC_JP'});
is(run_sql($node, <<~'SQL', 'euc_jp'), "2\n2", 'EUC_JP: a query keeps its bytes');
    CREATE EXTENSION connotation;
    CREATE TABLE posts AS
      SELECT body, label, convert_from('\xadf0', 'EUC_JP') AS mark
      FROM (VALUES ('good', '+'), ('bad', '-')) t (body, label);
    CREATE VIEW queries AS
      SELECT DISTINCT format('SELECT body, label FROM posts WHERE mark = %L', mark) AS query FROM posts;
    SELECT connotation_train_from(query) FROM queries;
    SELECT texts FROM queries, connotation_evaluate(query);
    SQL

is(run_sql($node, "SELECT connotation_tokens('don’t Œuvre')", 'win1252'),
    "{don't,œuvre}", 'WIN1252: characters that LATIN1 lacks');
is(run_sql($node, "SELECT connotation_tokens('µ')", 'latin1'),
    '{"\\\\x{3bc}"}', 'LATIN1: a token that folds out of the encoding is escaped');
like(run_and_get_error($node, "SELECT connotation_train('bon', 'déçu', 'Größe')", 'latin1'),
    qr/^22023: .*déçu/, 'LATIN1: a message is converted');
like(
    run_and_get_error($node, "SELECT connotation_train(convert_from('\\x62ff', 'SQL_ASCII'), '+')",
        'sql_ascii'),
    qr/^22021/, 'SQL_ASCII: bytes that are not UTF-8 are rejected');

my $export = run_sql($node, <<~'SQL', 'utf8');
    SELECT FROM connotation_train('很好 bon', '+');
    SELECT connotation_export();
    SQL
is(run_sql($node, "SELECT FROM connotation_import('$export'); SELECT connotation_export()", 'latin1'),
    $export, 'LATIN1: an import keeps tokens that the encoding lacks');
$export = run_sql($node, <<~'SQL', 'utf8');
    SELECT FROM connotation_create('zh', '{好,差}');
    SELECT connotation_export('zh');
    SQL
like(run_and_get_error($node, "SELECT connotation_import('$export', 'zh')", 'latin1'),
    qr/^0A000: label "\\x\{597d\}" has/, 'LATIN1: labels that the encoding lacks are rejected');
$export = run_sql($node, <<~'SQL', 'utf8');
    SELECT FROM connotation_create('ru', negators => '{не}');
    SELECT connotation_export('ru');
    SQL
like(run_and_get_error($node, "SELECT connotation_import('$export', 'ru')", 'latin1'),
    qr/^0A000: negator /, 'LATIN1: negators that the encoding lacks are rejected');

# Returns SQL that calls one function of each category, qualified with $schema.
sub build_api_calls_sql {
    my ($schema) = @_;
    my $query = q{'SELECT body, label FROM public.posts'};
    return <<~"SQL" =~ s/\bconnotation_/$schema.connotation_/gr;
        INSERT INTO public.posts TABLE public.samples;
        SELECT connotation_create('m'), connotation_grant('pg_monitor', 'inspect');
        SELECT connotation_auto_train('public.posts', 'body', 'label', 'm');
        SELECT connotation_auto_label('public.posts', 'body', 'prediction', 'm', 0);
        INSERT INTO public.posts VALUES (0, 'superb', '+') RETURNING prediction;
        SELECT connotation_train_from($query), connotation_train('awful', '-');
        SELECT connotation_untrain('awful', '-'), connotation_fit($query), connotation_compact();
        SELECT * FROM connotation_evaluate($query);
        SELECT * FROM connotation_labels;
        SELECT action, model FROM connotation_triggers;
        SELECT connotation_detach('public.posts'), connotation_revoke('pg_monitor', 'inspect');
        SELECT connotation_drop('m');
        TRUNCATE public.posts;
        SQL
}

run_sql($node, 'CREATE DATABASE odd');
for my $database (qw(postgres odd)) {
    install_samples($node, $database);
    run_sql($node, 'CREATE TABLE posts (id integer, body text, label text, prediction text)', $database);
}
$expected = run_sql($node, build_api_calls_sql('public'));

# Objects that shadow the extension's own, and built-in ones that it might use.
run_sql($node, <<~'SQL', 'odd');
    CREATE SCHEMA "My ""Ext";
    CREATE SCHEMA shadow;
    SET search_path = shadow;
    CREATE TABLE connotation_settings ();
    CREATE TABLE connotation_segments ();
    CREATE TABLE connotation_access ();
    CREATE DOMAIN text AS integer;
    CREATE FUNCTION raise_error(anyelement, anyelement) RETURNS boolean LANGUAGE plpgsql
      AS $$ BEGIN RAISE 'a shadowing object was called'; END $$;
    CREATE OPERATOR = (LEFTARG = anyelement, RIGHTARG = anyelement, FUNCTION = raise_error);
    CREATE FUNCTION connotation_tally(pg_catalog.text, pg_catalog.text, pg_catalog.text)
      RETURNS bytea RETURN NULL::bytea;
    CREATE FUNCTION connotation_learn_row() RETURNS trigger LANGUAGE plpgsql
      AS $$ BEGIN RAISE 'a shadowing object was called'; END $$;
    SQL
my $force = $node->pg_version >= 16 ? 'debug_parallel_query' : 'force_parallel_mode';
for my $setting ("search_path = ''", 'search_path = shadow, pg_catalog', "$force = on") {
    is(run_sql($node, <<~"SQL" . build_api_calls_sql('"My ""Ext"'), 'odd'), $expected, "another schema, $setting");
        SET $setting;
        CREATE TEMP TABLE connotation_pages ();
        CREATE TEMP TABLE connotation_pending ();
        DROP EXTENSION IF EXISTS connotation;
        CREATE EXTENSION connotation SCHEMA "My ""Ext";
        SQL
}

run_sql($node, 'INSERT INTO posts TABLE samples');

# The scan must see pending training updates, some of them rolled back, and fitted weights.
my $training = <<~'SQL';
    BEGIN;
    SELECT count(connotation_train(body, '0')) FROM posts WHERE id <= 50;
    SAVEPOINT s;
    SELECT count(connotation_train(body, 'u')) FROM posts WHERE id <= 500;
    ROLLBACK TO s;
    SELECT count(connotation_untrain(body, label)) FROM posts WHERE id > 950;
    SQL
my $scan = <<~'SQL';
    SELECT sum(hashtext(concat(connotation_classify(body), connotation_probability(body, '0'),
                               connotation_tokens(body)))),
           md5(connotation_tally(body, label, 'default'))
    FROM posts;
    SQL
$expected = run_sql($node, "SET jit = off; SET max_parallel_workers_per_gather = 0; $training$scan");

my $parallel = <<~'SQL';
    SET parallel_setup_cost = 0;
    SET parallel_tuple_cost = 0;
    SET min_parallel_table_scan_size = 0;
    SET parallel_leader_participation = off;
    SQL
like(run_sql($node, "${parallel}EXPLAIN ANALYZE $scan"), qr/Workers Launched: 2/, 'workers start');
is(run_sql($node, "$parallel$training$scan"), $expected, 'workers agree with the leader');
is(run_sql($node, "SET default_transaction_isolation = serializable; $parallel$training$scan"),
    $expected, 'workers agree in a serializable transaction');

SKIP: {
    skip 'this server has no JIT', 2 if run_sql($node, 'SELECT pg_jit_available()') ne 't';
    my $jit = join '', map { "SET jit_${_}above_cost = 0;" } '', 'inline_', 'optimize_';
    like(run_sql($node, "${jit}EXPLAIN ANALYZE $scan"), qr/JIT:/, 'the scan is compiled');
    is(run_sql($node, "$jit$training$scan"), $expected, 'compiled expressions agree');
}

done_testing();
