-- body_expression: a text that is computed from the row.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

SELECT connotation_create('m', method => 'product');
CREATE TABLE tickets (id int, subject varchar(50), body text, payload jsonb, tags text[], created timestamptz,
                      label text, prediction text);
CREATE TEMP VIEW counts AS SELECT token, label, count FROM connotation_counts WHERE model = 'm' ORDER BY 1, 2;
INSERT INTO tickets (id, subject, body, label) VALUES (1, 'superb', 'kettle', '+'), (2, NULL, 'awful', '-');
SELECT connotation_auto_train('tickets', label_column => 'label', model => 'm',
                              body_expression => $$concat_ws('. ', subject, tickets.body)$$);
SELECT connotation_auto_label('tickets', label_column => 'prediction', model => 'm',
                              body_expression => $$payload->>'text'$$);
SELECT action, body_column, body_expression, status FROM connotation_triggers;

INSERT INTO tickets (id, payload) VALUES (3, '{"text": "superb"}'), (4, '{}') RETURNING id, prediction;
UPDATE tickets SET payload = '{"text": "awful"}' WHERE id = 3 RETURNING prediction;
UPDATE tickets SET subject = 'late' WHERE id = 2;
TABLE counts;

-- The expression follows renames and type changes, and protects its columns.
ALTER TABLE tickets RENAME subject TO "Title 'x'";
ALTER TABLE tickets ALTER "Title 'x'" TYPE text, ALTER body TYPE text USING body || 's';
ALTER TABLE tickets RENAME payload TO document;
SELECT action, body_expression FROM connotation_triggers;
UPDATE tickets SET "Title 'x'" = NULL WHERE id = 2;
TABLE counts;
\set VERBOSITY terse
ALTER TABLE tickets DROP document;
ALTER TABLE tickets ALTER document TYPE text;
\set VERBOSITY default
SELECT connotation_detach('tickets'), connotation_reset('m');

-- Invalid expressions.
\pset format unaligned
CREATE FUNCTION pg_temp.get_error(command text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE command;
  RAISE 'accepted';
EXCEPTION WHEN OTHERS THEN
  RETURN CASE SQLSTATE WHEN 'P0001' THEN '' ELSE SQLSTATE || ': ' END || SQLERRM;
END
$$;
SELECT expression, pg_temp.get_error(format(
         $$SELECT connotation_auto_train('tickets', NULL, 'label', 'm', body_expression => %L)$$, expression))
FROM unnest(ARRAY[
  'body; DROP TABLE tickets', 'body, label', 'body FROM pg_authid', 'body AS alias', 'DISTINCT body', ' ', '*',
  'body) FROM x --', '(SELECT rolname FROM pg_authid)', 'max(body)', 'unnest(tags)', 'missing', '$1', 'id',
  'tickets::text', 'tableoid::text', 'body || label', 'body || random()', 'concat(body, created)',
  'body || current_user', $$body || id || array_to_string(tags, ' ') || format('%s', document)$$]) expression;
\pset format aligned
SELECT connotation_auto_label('tickets', NULL, 'prediction', body_expression => 'lower(body))');
SELECT connotation_auto_label('tickets', 'body', 'prediction', body_expression => 'body');

-- Only the table's owner can define an expression. It runs as the owner, with a fixed search_path,
-- whoever writes the table or counts its rows.
CREATE ROLE regress_owner;
CREATE ROLE regress_other;
SELECT connotation_grant('regress_owner', 'train', 'm'), connotation_grant('regress_other', 'manage', 'm');
CREATE SCHEMA app AUTHORIZATION regress_owner;
GRANT USAGE ON SCHEMA app TO regress_other;
SET ROLE regress_owner;
SET search_path = app, public;
CREATE TABLE notes (body text, label text);
GRANT ALL ON notes TO regress_other;
CREATE FUNCTION clean_text(body text) RETURNS text IMMUTABLE LANGUAGE plpgsql AS $$
BEGIN
  RAISE NOTICE 'role %, search_path %', current_user, current_setting('search_path');
  RETURN body;
END
$$;
SET ROLE regress_other;
SELECT connotation_auto_train('notes', NULL, 'label', 'm', body_expression => 'clean_text(body)');
CREATE TRIGGER t BEFORE INSERT ON notes FOR EACH ROW
  EXECUTE FUNCTION connotation_label_row('', label, m, '', '', 'body_expression=app.clean_text(body)');
SET ROLE regress_owner;
SELECT connotation_auto_train('notes', NULL, 'label', 'm',
                              body_expression => $$regexp_replace(clean_text(body), '\d', '', 'g')$$);
RESET ROLE;
RESET search_path;
SELECT body_expression FROM connotation_triggers;
INSERT INTO app.notes VALUES ('superb1', '+');
SELECT current_user = session_user AS role_restored, current_setting('search_path') ~ 'public' AS path_restored;
TABLE counts;
TRUNCATE app.notes;

-- The expression protects its functions.
\set VERBOSITY terse
DROP FUNCTION app.clean_text;
\set VERBOSITY default
ALTER FUNCTION app.clean_text RENAME TO other_name;
ALTER FUNCTION app.clean_text SET SCHEMA public;
ALTER FUNCTION app.clean_text COST 5;

-- It also protects the fields and enum values that it names.
CREATE TYPE app.kind AS ENUM ('mail', 'chat');
CREATE TYPE app.message AS (content text);
CREATE TABLE app.messages (kind app.kind, message app.message, label text);
SELECT connotation_auto_label('app.messages', NULL, 'label',
                              body_expression => $$CASE kind WHEN 'mail' THEN (message).content END$$);
\set VERBOSITY terse
ALTER TYPE app.kind RENAME VALUE 'mail' TO 'email';
ALTER TYPE app.message RENAME ATTRIBUTE content TO body;

SET client_min_messages = warning;
DROP OWNED BY regress_owner, regress_other CASCADE;
DROP ROLE regress_owner, regress_other;
DROP TABLE tickets;
CALL pg_temp.drop_models();
