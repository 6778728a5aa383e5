-- A model follows DDL on its source table. DDL that it cannot follow is rejected.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

CREATE TYPE mood AS ENUM ('positive', 'negative', 'nuetral', '');
CREATE DOMAIN mood_domain AS mood;
CREATE TYPE other_mood AS ENUM ('positive', 'negative');
CREATE TABLE reviews (id int, body varchar(200), label mood_domain, note text);
INSERT INTO reviews
  SELECT id, body, label::mood FROM pg_temp.generate_corpus(1, 20, '{positive,negative}');
INSERT INTO reviews VALUES (21, 'no label', '');
CREATE TABLE other (LIKE reviews);
CREATE TABLE partitioned (LIKE reviews) PARTITION BY RANGE (id);
SELECT connotation_auto_train('reviews', 'body', 'label');

-- Runs `command` and rolls it back. Returns its error message, or the result of comparing the model
-- with one trained from scratch.
CREATE FUNCTION pg_temp.run_and_roll_back(command text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE command;
  PERFORM connotation_create('reference');
  PERFORM connotation_train_from('SELECT body, label FROM reviews', 'reference');
  RAISE '%', pg_temp.compare_models('default', 'reference');
EXCEPTION
  WHEN raise_exception THEN RETURN SQLERRM;
  WHEN OTHERS THEN RETURN SQLSTATE || ': ' || SQLERRM;
END
$$;

SET client_min_messages = warning;
\pset format unaligned
SELECT command, pg_temp.run_and_roll_back(command) FROM unnest(ARRAY[
  $$ALTER TABLE reviews DROP body$$,
  $$ALTER TABLE reviews DROP label, ADD label text DEFAULT 'u'$$,
  $$ALTER TABLE reviews ALTER body TYPE text, DROP label$$,
  $$ALTER TABLE reviews ALTER body TYPE text; ALTER TABLE reviews DROP body$$,
  $$ALTER TABLE reviews ALTER body TYPE integer USING length(body)$$,
  $$ALTER TABLE reviews ALTER label TYPE date USING NULL$$,
  $$ALTER TYPE mood RENAME VALUE 'positive' TO 'glad'$$,
  $$ALTER TYPE mood RENAME VALUE '' TO 'none'$$,
  $$ALTER TABLE reviews SET UNLOGGED$$
]) command;

SELECT command, pg_temp.run_and_roll_back(command) FROM unnest(ARRAY[
  $$ALTER TABLE reviews ALTER body TYPE varchar(200) USING reverse(body)$$,
  $$ALTER TABLE reviews ALTER body TYPE varchar(5) USING body::varchar(5)$$,
  $$ALTER TABLE reviews ALTER body TYPE name$$,
  $$ALTER TABLE reviews ALTER id TYPE bigint, ALTER label TYPE text USING 'u'$$,
  $$ALTER TYPE mood RENAME VALUE 'positive' TO 'useless'$$,
  $$ALTER TYPE mood RENAME VALUE '' TO 'neutral'$$,
  $$ALTER TABLE reviews RENAME body TO content; ALTER VIEW reviews RENAME label TO category;
    DELETE FROM reviews WHERE id < 5; TRUNCATE reviews; INSERT INTO reviews VALUES (1, 'new', 'positive');
    ALTER TABLE reviews RENAME TO old; CREATE VIEW reviews AS SELECT content AS body, category AS label FROM old$$,
  $$ALTER TABLE partitioned ATTACH PARTITION reviews DEFAULT; TRUNCATE partitioned;
    INSERT INTO partitioned VALUES (1, 'new', 'positive'); ALTER TABLE partitioned DETACH PARTITION reviews$$,
  $$ALTER TABLE reviews INHERIT other; DELETE FROM other WHERE id < 5; ALTER TABLE other ALTER body TYPE text USING reverse(body)$$,
  $$ALTER TABLE reviews ALTER body TYPE varchar(300)$$,
  $$ALTER TABLE reviews ALTER body TYPE varchar(100)$$,
  $$ALTER TABLE reviews ALTER body TYPE text COLLATE "C" USING body::text$$,
  $$UPDATE reviews SET body = body || ' :)  '; ALTER TABLE reviews ALTER body TYPE bpchar$$,
  $$ALTER TABLE reviews ALTER label TYPE text$$,
  $$ALTER TABLE reviews ALTER label TYPE mood$$,
  $$ALTER TABLE reviews ALTER id TYPE text USING body, ALTER body SET NOT NULL$$,
  $$ALTER TABLE reviews ADD random_value float8 DEFAULT random(), DROP note$$,
  $$ALTER TABLE reviews ADD IF NOT EXISTS label text$$,
  $$ALTER TABLE reviews RENAME note TO remark$$,
  $$ALTER TABLE reviews ADD CONSTRAINT body CHECK (true); ALTER TABLE reviews DROP CONSTRAINT body$$,
  $$ALTER TABLE reviews RENAME TO old; CREATE VIEW reviews AS TABLE old$$,
  $$ALTER TYPE mood RENAME VALUE 'positive' TO '+'$$,
  $$ALTER TYPE mood RENAME VALUE 'nuetral' TO 'neutral'$$,
  $$ALTER TYPE mood ADD VALUE 'useless'$$,
  $$ALTER TYPE other_mood RENAME VALUE 'positive' TO 'glad'$$,
  $$LOCK reviews; ALTER TABLE other ALTER body TYPE text USING 'x', DROP label, SET UNLOGGED$$,
  $$CREATE TABLE copy (LIKE reviews INCLUDING ALL)$$
]) command;
\pset format aligned
RESET client_min_messages;

-- A change from varchar to text does not scan the table.
BEGIN;
SELECT pg_stat_get_xact_numscans('reviews'::regclass) AS scan_count \gset
ALTER TABLE reviews ALTER body TYPE text USING body::text;
SELECT pg_stat_get_xact_numscans('reviews'::regclass) - :scan_count AS scans;
ROLLBACK;

-- CASCADE drops the triggers with a column, and the model keeps its counts.
BEGIN;
ALTER TABLE reviews DROP body CASCADE;
INSERT INTO reviews VALUES (22, 'positive');
SELECT texts, (SELECT count(*) FROM connotation_triggers) AS triggers FROM connotation_models;
ROLLBACK;
BEGIN;
SET LOCAL client_min_messages = warning;
DROP TYPE mood CASCADE;
SELECT count(*) AS triggers FROM pg_trigger WHERE tgrelid = 'reviews'::regclass;
ROLLBACK;

-- These commands end without an active snapshot.
CREATE INDEX by_id ON reviews (id);
DROP INDEX CONCURRENTLY by_id;
ALTER TABLE partitioned ATTACH PARTITION other FOR VALUES FROM (1) TO (2);
ALTER TABLE partitioned DETACH PARTITION other CONCURRENTLY;

-- A table's owner needs no access level to alter it.
CREATE ROLE regress_owner;
ALTER TABLE reviews OWNER TO regress_owner;
SET ROLE regress_owner;
ALTER TABLE reviews DROP note;
ALTER TABLE reviews SET UNLOGGED;
ALTER TABLE reviews ALTER body TYPE text USING reverse(body);
RESET ROLE;

SELECT pg_temp.run_and_roll_back('SELECT');

-- Columns that were renamed while triggers were off can be renamed back.
SET session_replication_role = replica;
ALTER TABLE reviews RENAME body TO content;
ALTER TABLE reviews RENAME label TO category;
RESET session_replication_role;
SELECT status FROM connotation_triggers;
DELETE FROM reviews WHERE id = 1;
ALTER TABLE reviews RENAME content TO body;
ALTER TABLE reviews RENAME category TO label;
SELECT pg_temp.run_and_roll_back('DELETE FROM reviews WHERE id = 1');

-- Other DDL does not need the extension's tables.
BEGIN;
ALTER TABLE connotation_settings RENAME TO renamed_settings;
CREATE TABLE unrelated (a varchar, b int) PARTITION BY LIST (b);
CREATE TABLE unrelated_part PARTITION OF unrelated DEFAULT;
CREATE TRIGGER t BEFORE UPDATE ON unrelated FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
ALTER TABLE unrelated ALTER a TYPE text;
ALTER TABLE unrelated RENAME a TO c;
ALTER TYPE other_mood RENAME VALUE 'positive' TO 'glad';
GRANT SELECT ON unrelated TO PUBLIC;
DROP TABLE unrelated_part;
ROLLBACK;
SELECT evtname, evtevent FROM pg_event_trigger ORDER BY 1;

-- A source table that was altered while triggers were off does not block DDL on other tables, and
-- can be dropped.
SET session_replication_role = replica;
ALTER TABLE reviews SET UNLOGGED;
RESET session_replication_role;
ALTER TABLE other DROP note;
DROP TABLE reviews;
SELECT connotation_reset('default');

-- A typed table changes with its type.
CREATE TYPE review AS (body text, label integer);
CREATE TABLE reviews OF review;
INSERT INTO reviews VALUES ('typed', 0);
SELECT connotation_auto_train('reviews', 'body', 'label');
SELECT command, pg_temp.run_and_roll_back(command) FROM unnest(ARRAY[
  $$ALTER TYPE review ALTER ATTRIBUTE label TYPE bigint CASCADE$$,
  $$ALTER TYPE review ALTER ATTRIBUTE label TYPE oid CASCADE$$
]) command;
ALTER TYPE review RENAME ATTRIBUTE body TO content CASCADE;
SELECT body_column, status FROM connotation_triggers;
DROP TABLE reviews;
SELECT connotation_reset('default');

-- A type change without a table rewrite can change a label's text representation, and so can a GUC.
CREATE TABLE numbered (body text, whole integer, stars real, bytes bytea, price numeric(2, 1));
INSERT INTO numbered VALUES ('one', -1, 4.5, 'a', 4.5), ('two', 1, 4, 'b', 4);
SET extra_float_digits = -5;
SET bytea_output = escape;
SELECT model, connotation_create(model, labels), connotation_auto_train('numbered', 'body', model, model)
FROM (VALUES ('whole', '{-1,1}'::text[]), ('stars', '{4.5,4}'), ('bytes', ARRAY['\x61', '\x62']),
             ('price', '{4.5,4.0}')) v (model, labels);
INSERT INTO numbered VALUES ('three', -1, 4.5, 'a', 4.5);
RESET bytea_output;
DELETE FROM numbered WHERE body = 'one';
SHOW extra_float_digits;
ALTER TABLE numbered ALTER stars TYPE text;
RESET extra_float_digits;
SELECT model, token, label, count FROM connotation_counts WHERE kind = 'word' ORDER BY 1, 2;
SELECT change, pg_temp.run_and_get_sqlstate('ALTER TABLE numbered ALTER ' || change)
FROM unnest(ARRAY['whole TYPE oid', 'whole TYPE regclass', 'price TYPE numeric(2, 0)',
                  'price TYPE numeric(9, 1)', 'whole TYPE integer', 'stars TYPE text']) change;
DROP TABLE numbered;

-- A label column is rejected if its text representation depends on other GUCs or on the catalogs.
CREATE TABLE unstable_labels (body text, day date, instant timestamptz, span interval, price money,
                              relation regclass, days date[], nested review);
SELECT connotation_auto_train('unstable_labels', 'body', 'day');
SELECT name, pg_temp.run_and_get_sqlstate(
               format($$SELECT connotation_auto_train('unstable_labels', 'body', %L)$$, name))
FROM unnest('{instant,span,price,relation,days,nested}'::text[]) name;
DROP TABLE unstable_labels;

-- SET EXPRESSION exists from PostgreSQL 17.
CREATE TABLE reviews (title text, body text GENERATED ALWAYS AS (upper(title)) STORED, label text);
INSERT INTO reviews (title, label) VALUES ('superb', '+');
SELECT connotation_auto_train('reviews', 'body', 'label');
SELECT pg_temp.run_and_roll_back('ALTER TABLE reviews ALTER body DROP EXPRESSION');
SELECT CASE WHEN current_setting('server_version_num')::int < 170000 THEN 'same'
            ELSE pg_temp.run_and_roll_back('ALTER TABLE reviews ALTER body SET EXPRESSION AS (reverse(title))')
       END AS set_expression;

SELECT connotation_follow_ddl();

DROP TABLE reviews, other, partitioned;
DROP TYPE review, mood_domain, mood, other_mood;
DROP ROLE regress_owner;
CALL pg_temp.drop_models();
