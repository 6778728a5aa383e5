-- The types and names of the columns that triggers read and write.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

CREATE DOMAIN pg_temp.prose AS varchar(30) CHECK (VALUE <> '');
CREATE DOMAIN pg_temp.sign AS text CHECK (VALUE IN ('+', '-'));
CREATE TYPE pg_temp.mood AS ENUM ('glad', 'sad');

-- A model auto-trains from source_table and labels target_table. Both have columns of `body_type`
-- and `label_type`. source_table ends with one "x" under the first label and one "y" under the
-- second.
CREATE FUNCTION pg_temp.run_round_trip(body_type text, label_type text, labels text[],
                                       OUT trained text, OUT labelled text)
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM connotation_create('m', labels, 'product');
  EXECUTE format($sql$
    CREATE TABLE source_table (id int, body %1$s, label %2$s);
    CREATE TEMP TABLE target_table (LIKE source_table);
    INSERT INTO source_table VALUES (1, 'x', %3$L), (2, 'z', %3$L);
    SELECT connotation_auto_train('source_table', 'body', 'label', 'm');
    SELECT connotation_auto_label('target_table', 'body', 'label', 'm');
    INSERT INTO source_table VALUES (3, 'q', %3$L);
    UPDATE source_table SET body = 'y', label = %4$L WHERE id = 3;
    DELETE FROM source_table WHERE id = 2;
    INSERT INTO target_table VALUES (1, 'x'), (2, 'x'), (3, 'x');
    UPDATE target_table SET body = 'y' WHERE id = 2;
    UPDATE target_table SET body = 'z' WHERE id = 3$sql$, body_type, label_type, labels[1], labels[2]);
  SELECT string_agg(concat_ws(' ', token, label, count), ', ' ORDER BY token) INTO trained
  FROM connotation_counts WHERE model = 'm';
  EXECUTE 'SELECT array_agg(label ORDER BY id) FROM target_table' INTO labelled;
  DROP TABLE source_table, target_table;
  PERFORM connotation_drop('m');
END
$$;

SELECT type, r.*
FROM unnest(ARRAY['text', 'varchar', 'varchar(5)', 'char(5)', '"char"', 'name', 'pg_temp.prose']) type,
     pg_temp.run_round_trip(type, 'text', '{+,-}') r;
SELECT type, r.*
FROM (VALUES ('varchar(4)', '{Spam,ham}'::text[]), ('char(1)', '{+,-}'), ('char(6)', '{spam,ham}'),
             ('"char"', '{+,-}'), ('pg_temp.sign', '{+,-}'), ('pg_temp.mood', '{glad,sad}'),
             ('smallint', '{5,1}'), ('integer', '{1,-1}'), ('numeric(2,1)', '{4.5,1.0}'),
             ('boolean', '{true,false}'), ('boolean', '{t,f}')) v (type, labels),
     pg_temp.run_round_trip('text', type, labels) r;

-- A label that does not fit the column is rejected at installation, never truncated.
SELECT connotation_create('mail', '{spam,ham}', 'product');
SELECT count(connotation_train(body, label, 'mail'))
FROM (VALUES ('casino', 'spam'), ('lunch', 'ham')) v (body, label);
CREATE TEMP TABLE t (body text, short varchar(3), fixed char(3), byte "char", sign pg_temp.sign,
                     mood pg_temp.mood, number int, flag bool);
SELECT connotation_auto_label('t', 'body', 'short', 'mail');
SELECT connotation_auto_label('t', 'body', 'number', 'mail');
SELECT name, pg_temp.run_and_get_sqlstate(
               format($$SELECT connotation_auto_label('t', 'body', %L, 'mail')$$, name))
FROM unnest('{fixed,byte,sign,mood,flag}'::text[]) name;

-- A label that is added to the model later is not truncated either, and does not fail the write.
ALTER TABLE t ALTER short TYPE varchar(4);
SELECT connotation_auto_label('t', 'body', 'short', 'mail');
SELECT connotation_alter('mail', add_labels => '{newsletter}');
SELECT connotation_train('digest', 'newsletter', 'mail');
INSERT INTO t (body) VALUES ('casino') RETURNING short;
INSERT INTO t (body) VALUES ('digest'), ('digest'), ('lunch') RETURNING short;
ALTER TABLE t ALTER short TYPE varchar(5);
DROP TABLE t;

-- Probability columns. The product method gives 0.99 / (0.99 + 0.01 + 0.01) here.
CREATE TEMP TABLE t (body text, label text, single real, rounded numeric(3,2), tiny numeric(2,2), whole int,
                     required real NOT NULL DEFAULT 0);
SELECT connotation_auto_label('t', 'body', 'label', 'mail', probability_column => 'required');
SELECT connotation_auto_label('t', 'body', 'label', 'mail', probability_column => 'single');
INSERT INTO t VALUES ('casino') RETURNING label, round(single::numeric, 4);
SELECT connotation_auto_label('t', 'body', 'label', 'mail', probability_column => 'rounded');
INSERT INTO t VALUES ('casino') RETURNING label, rounded;

-- A changed label keeps its probability only if both are the model's.
UPDATE t SET body = 'lunch', label = 'ham', rounded = 0.98 WHERE rounded > 0 RETURNING label, rounded;
UPDATE t SET body = 'lunch', label = 'spam', rounded = 0.98 WHERE rounded > 0 RETURNING label, rounded;

-- Two label columns cannot share a probability column.
ALTER TABLE t ADD second text;
SELECT connotation_auto_label('t', 'body', 'second', 'mail', probability_column => 'rounded');
SELECT connotation_auto_label('t', 'body', 'second', 'mail', probability_column => 'single');

-- Columns that cannot hold every probability.
SELECT connotation_auto_label('t', 'body', 'label', 'mail', probability_column => 'tiny');
SELECT connotation_auto_label('t', 'body', 'label', 'mail', probability_column => 'whole');
DROP TABLE t;

-- Columns that are invalid as the text or label column.
CREATE TABLE t (id int, body text, label text, upper_body text GENERATED ALWAYS AS (upper(body)) STORED,
                preset text DEFAULT 'ham', required text NOT NULL DEFAULT '');
SELECT connotation_auto_label('t', 'id', 'label', 'mail');
SELECT connotation_auto_label('t', 'body', 'body', 'mail');
SELECT connotation_auto_label('t', 'Body', 'label', 'mail');
SELECT connotation_auto_label('t', 'body', 'ctid', 'mail');
SELECT connotation_auto_label('t', 'body', 'upper_body', 'mail');
SELECT connotation_auto_label('t', 'body', 'preset', 'mail');

-- In a text column that forbids NULL, a blank stands for no label.
SELECT connotation_auto_label('t', 'body', 'required', 'mail');
INSERT INTO t (body) VALUES ('casino'), ('zorble') RETURNING body, quote_literal(required);
UPDATE t SET body = 'quux' RETURNING body, quote_literal(required);

-- A generated column can be the text column.
SELECT connotation_auto_label('t', 'upper_body', 'label', 'mail');
INSERT INTO t (body) VALUES ('casino') RETURNING upper_body, label;
UPDATE t SET body = 'lunch' WHERE label = 'spam' RETURNING upper_body, label;
SELECT connotation_detach('t', 'label');
TRUNCATE t;
SELECT connotation_create('m', method => 'product');
SELECT connotation_auto_train('t', 'upper_body', 'label', 'm');
INSERT INTO t (body, label) VALUES ('first', '+');
UPDATE t SET body = 'second' WHERE label = '+';
SELECT token, label, count FROM connotation_counts WHERE model = 'm';
DROP TABLE t;
SELECT connotation_reset('m');

-- Texts that are compressed or stored out of line, in a table with dropped and added columns.
CREATE TABLE t (dropped int, body text, label text);
INSERT INTO t VALUES (0, repeat('casino ', 1000), '+'), (0, repeat('lunch ', 100000), '+');
ALTER TABLE t DROP dropped, ADD prediction text, ADD added int DEFAULT 7;
SELECT connotation_auto_train('t', 'body', 'label', 'm');
SELECT connotation_auto_label('t', 'body', 'prediction', 'mail');
UPDATE t SET label = '-' RETURNING length(body), prediction, added;
UPDATE t SET body = body || 'more' RETURNING length(body), prediction, added;
SELECT token, label, count FROM connotation_counts WHERE model = 'm' ORDER BY 1;

-- Triggers follow renamed columns, and a disabled trigger stays disabled.
BEGIN;
ALTER TABLE t DISABLE TRIGGER connotation_label_auto_train_truncate;
ALTER TABLE t RENAME body TO content;
ALTER TABLE t RENAME prediction TO body;
INSERT INTO t VALUES ('casino') RETURNING content, body;
SELECT action, body_column, label_column, status FROM connotation_triggers;
ROLLBACK;

-- They cannot while event triggers are off. The error says how to repair that, and the repair works.
SET session_replication_role = replica;
ALTER TABLE t RENAME body TO content;
RESET session_replication_role;
INSERT INTO t VALUES ('casino');
DELETE FROM t;
TRUNCATE t;
ALTER TABLE t RENAME content TO body;
ALTER TABLE t RENAME TO renamed;
INSERT INTO renamed VALUES ('casino') RETURNING prediction;
ALTER TABLE renamed DROP prediction;
ALTER TABLE renamed DROP prediction CASCADE;
INSERT INTO renamed VALUES ('casino', 'u');
SELECT token, count FROM connotation_counts WHERE model = 'm' AND label = 'u';
DROP TABLE renamed;

-- Names that need quoting, and long ones that give the same trigger name when truncated.
\set model '''it''''s \\ "odd"; --'''
\set long xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
CREATE SCHEMA "My ""Schema""";
CREATE TABLE "My ""Schema"""."a.b; DROP" ("Tëxt 'x'" text, "select" text, "a\b" text, "%s ""p""" real,
                                          :long text, "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx2" text);
\set odd '"My ""Schema"""."a.b; DROP"'
SELECT connotation_create(:model, method => 'product');
SELECT connotation_auto_train(:'odd', 'Tëxt ''x''', 'select', :model);
INSERT INTO :odd VALUES ('good', '+'), ('bad', '-');
SELECT connotation_auto_label(:'odd', 'Tëxt ''x''', 'a\b', :model, 0.9, '%s "p"');
TABLE connotation_triggers;
SELECT count(connotation_auto_label(:'odd', 'Tëxt ''x''', attname, :model))
FROM pg_attribute WHERE attrelid = :'odd'::regclass AND attname LIKE 'xx%';
INSERT INTO :odd AS t VALUES ('good') RETURNING t;
SELECT connotation_detach(:'odd');
TABLE connotation_triggers;
DROP TABLE :odd;
DROP SCHEMA "My ""Schema""";

CALL pg_temp.drop_models();
