-- What a trigger's body_expression and model_column must survive.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

-- An expression can be pasted with a byte-order mark and a semicolon.
CREATE TABLE posts (id integer, payload text, label text, predicted text);
INSERT INTO posts SELECT id, jsonb_build_object('text', body), CASE WHEN id <= 30 THEN label END
FROM pg_temp.generate_corpus(1, 60);
SELECT connotation_auto_train('posts', NULL, 'label',
                              body_expression => E'\uFEFF payload::jsonb ->> ''text'';\r\n');

-- The expression fails on row 61. While that is unlabelled, it blocks neither a refresh nor an UPDATE.
INSERT INTO posts VALUES (61, '{not JSON');
SELECT connotation_fit($$SELECT payload::jsonb ->> 'text', label FROM posts WHERE id <= 30$$,
  unlabelled_query => $$SELECT payload::jsonb ->> 'text' FROM posts WHERE id BETWEEN 31 AND 60$$);
CREATE TABLE texts AS SELECT * FROM pg_temp.generate_corpus(2, 20);
SELECT pg_temp.build_predictions_query('texts', 'default') AS predictions \gset
SELECT connotation_refresh();
CREATE TABLE old_predictions AS :predictions;
BEGIN;
DELETE FROM posts WHERE id = 61;
SELECT connotation_refresh();
SELECT pg_temp.compare_queries('TABLE old_predictions', :'predictions');
ROLLBACK;
UPDATE posts SET payload = '{still not JSON' WHERE id = 61;
SELECT connotation_auto_label('posts', NULL, 'predicted', threshold => 0,
                              body_expression => $$payload::jsonb ->> 'text'$$);
UPDATE posts SET id = 62 WHERE id = 61;
UPDATE posts SET payload = (SELECT payload FROM posts WHERE id = 1) WHERE id = 62
RETURNING predicted = (SELECT label FROM posts WHERE id = 1) AS is_labelled;

-- No object that an expression names can be renamed or moved, also through its schema.
CREATE SCHEMA lib;
CREATE SCHEMA app;
CREATE FUNCTION lib.clean_text(text) RETURNS text IMMUTABLE RETURN lower($1);
CREATE OPERATOR lib.! (RIGHTARG = text, FUNCTION = upper);
CREATE DOMAIN lib.word AS text;
CREATE COLLATION lib.bytewise FROM "C";
CREATE TABLE app.notes (body text, label text);
SELECT connotation_auto_label('app.notes', NULL, 'label', body_expression =>
  $$OPERATOR(lib.!) lib.clean_text(body COLLATE lib.bytewise) || ('{a}'::lib.word[])[1]$$);
ALTER SCHEMA lib RENAME TO other_name;
\set VERBOSITY sqlstate
ALTER OPERATOR lib.! (NONE, text) SET SCHEMA public;
ALTER DOMAIN lib.word RENAME TO other_name;
ALTER COLLATION lib.bytewise RENAME TO other_name;
\set VERBOSITY default

-- The table, its schema and the extension's schema are not part of the expression.
BEGIN;
ALTER SCHEMA app RENAME TO shop;
ALTER TABLE shop.notes RENAME TO memos;
ALTER SCHEMA public RENAME TO extensions;
INSERT INTO shop.memos VALUES ('zorble');
ROLLBACK;

-- A blank model name is like NULL. Case and spaces matter in any other.
CREATE TABLE tickets (tenant text, body text, label text);
SELECT connotation_auto_label('tickets', 'body', 'label', model_column => 'tenant');
INSERT INTO tickets VALUES ('', 'superb'), (E' \r', 'superb'), (NULL, 'superb');
INSERT INTO tickets VALUES (E'Default\r', 'superb');
SELECT count(label) FROM tickets;

DROP TABLE posts, texts, old_predictions, tickets, app.notes;
SET client_min_messages = warning;
DROP SCHEMA lib, app CASCADE;
CALL pg_temp.drop_models();
