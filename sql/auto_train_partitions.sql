-- A model follows a partitioned source table through writes and partition DDL.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

-- The owner has no access to any model.
CREATE ROLE regress_owner;
CREATE SCHEMA app AUTHORIZATION regress_owner;
SET search_path = app, public;
CREATE TEMP TABLE corpus AS SELECT * FROM pg_temp.generate_corpus(1, 60);
GRANT SELECT ON corpus TO regress_owner;

-- Returns the number of texts, and whether the model equals one trained from scratch.
CREATE FUNCTION pg_temp.compare_with_reference(OUT texts bigint, OUT counts text, OUT status text)
SECURITY DEFINER LANGUAGE plpgsql AS $$
BEGIN
  PERFORM connotation_create('reference');
  texts := connotation_train_from('SELECT body, label FROM app.tickets', 'reference');
  counts := pg_temp.compare_models('default', 'reference');
  PERFORM connotation_drop('reference');
  SELECT string_agg(t.status, ', ') INTO status FROM connotation_triggers t;
END
$$;
\set compare 'SELECT * FROM pg_temp.compare_with_reference();'

SET ROLE regress_owner;
CREATE TABLE tickets (id int, body text, label text, prediction text) PARTITION BY RANGE (id);
CREATE TABLE first PARTITION OF tickets FOR VALUES FROM (1) TO (11);
CREATE TABLE nested PARTITION OF tickets FOR VALUES FROM (11) TO (31) PARTITION BY RANGE (id);
CREATE TABLE nested_a PARTITION OF nested FOR VALUES FROM (11) TO (21);
CREATE TABLE nested_b PARTITION OF nested FOR VALUES FROM (21) TO (31);
INSERT INTO tickets SELECT * FROM corpus WHERE id <= 30;
RESET ROLE;
SELECT connotation_auto_train('tickets', 'body', 'label');
SELECT connotation_auto_label('tickets', 'body', 'prediction');
SET ROLE regress_owner;
:compare

-- Rows that move, and writes to a partition.
UPDATE tickets SET id = id + 10, body = body || ' moved' WHERE id <= 5;
DELETE FROM nested_b WHERE id > 28;
:compare
TRUNCATE nested_a;
:compare

-- A new partition, also inside CREATE SCHEMA.
CREATE TABLE created PARTITION OF tickets FOR VALUES FROM (31) TO (41);
INSERT INTO tickets SELECT * FROM corpus WHERE id BETWEEN 31 AND 40;
:compare
RESET ROLE;
BEGIN;
CREATE SCHEMA other CREATE TABLE part PARTITION OF app.tickets FOR VALUES FROM (100) TO (200);
INSERT INTO tickets VALUES (100, 'elsewhere', '+');
TRUNCATE other.part;
:compare
ROLLBACK;
SET ROLE regress_owner;

-- Attaching a partitioned table that has rows and another column order.
CREATE TABLE attached (prediction text, label text, body text, id int) PARTITION BY RANGE (id);
CREATE TABLE attached_a PARTITION OF attached FOR VALUES FROM (41) TO (51);
CREATE TABLE attached_b PARTITION OF attached FOR VALUES FROM (51) TO (61);
INSERT INTO attached (id, body, label) SELECT * FROM corpus WHERE id > 40;
ALTER TABLE tickets ATTACH PARTITION attached FOR VALUES FROM (41) TO (61);
:compare

-- Column changes reach every partition.
ALTER TABLE tickets RENAME body TO content;
TRUNCATE attached_a;
ALTER TABLE tickets RENAME content TO body;
ALTER TABLE tickets ALTER body TYPE varchar(500) USING reverse(body);
:compare

-- A detached table keeps no trigger.
ALTER TABLE tickets DETACH PARTITION attached;
ALTER TABLE tickets DETACH PARTITION created CONCURRENTLY;
SELECT count(*) FROM pg_trigger WHERE tgrelid = ANY ('{attached,attached_a,attached_b,created}'::regclass[]);
TRUNCATE attached;
:compare
ALTER TABLE tickets ATTACH PARTITION created FOR VALUES FROM (31) TO (41);

-- Dropping partitions. Each is untrained once, however often the command names it.
DROP TABLE IF EXISTS missing, nested_b, nested, first, first;
:compare
BEGIN;
DROP TABLE created;
ROLLBACK;
:compare

-- Partitions that cannot be followed, and rows that cannot be trained.
CREATE UNLOGGED TABLE unlogged PARTITION OF tickets DEFAULT;
ALTER TABLE created SET UNLOGGED;
CREATE TABLE invalid (LIKE tickets);
INSERT INTO invalid VALUES (0, 'odd', 'maybe');
ALTER TABLE tickets ATTACH PARTITION invalid DEFAULT;
RESET ROLE;
CREATE FOREIGN DATA WRAPPER dummy_wrapper;
CREATE SERVER dummy_server FOREIGN DATA WRAPPER dummy_wrapper;
CREATE FOREIGN TABLE remote PARTITION OF tickets DEFAULT SERVER dummy_server;
DROP SERVER dummy_server;
DROP FOREIGN DATA WRAPPER dummy_wrapper;

-- A partition that goes with its schema is dropped before it can be read, so that is rejected.
CREATE SCHEMA archive;
ALTER TABLE created SET SCHEMA archive;
DROP SCHEMA archive CASCADE;
ALTER TABLE archive.created SET SCHEMA app;
DROP SCHEMA archive;

-- The triggers belong to the partitioned table.
SELECT connotation_create('other');
SELECT connotation_auto_train('created', 'body', 'label', 'other');
SELECT connotation_detach('created');
ALTER TABLE created DISABLE TRIGGER connotation_label_auto_train;
:compare
SELECT connotation_auto_train('tickets', 'body', 'label');
TRUNCATE tickets;
:compare
SELECT connotation_detach('tickets');
SELECT count(*) FROM pg_trigger WHERE tgrelid IN (SELECT relid FROM pg_partition_tree('tickets'));

-- When the whole table is dropped, the model keeps its counts.
INSERT INTO tickets VALUES (31, 'kept', '+');
SELECT connotation_auto_train('tickets', 'body', 'label');
DROP TABLE created, tickets;
SELECT texts FROM connotation_models WHERE model = 'default';

-- A skipped ALTER TABLE checks no ownership, so it must not untrain the table that it names.
CREATE TABLE reviews AS SELECT 'superb' AS body, '+' AS label;
SELECT connotation_auto_train('reviews', 'body', 'label', 'other');
DROP TRIGGER connotation_label_auto_train ON reviews;
SET ROLE regress_owner;
ALTER TABLE IF EXISTS missing DETACH PARTITION reviews;
RESET ROLE;
SELECT texts FROM connotation_models WHERE model = 'other';
DROP TABLE reviews;

SET client_min_messages = warning;
DROP OWNED BY regress_owner;
DROP ROLE regress_owner;
CALL pg_temp.drop_models();
