-- A table or function that is not defined as the library expects gives an error, never a crash.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql
SET client_min_messages = warning;

SELECT connotation_create('m'), connotation_train('good', '+', 'm'), connotation_train('bad', '-', 'm');

-- Runs `change` and `command`, rolls both back, and returns the error, or NOERR if there is none.
CREATE FUNCTION pg_temp.change_and_run(change text, command text DEFAULT $$
    SELECT connotation_export('m'), connotation_classify('good', 'm'), connotation_train('fine', '+', 'm'),
           connotation_compact('m'), (SELECT count(*) FROM connotation_grants)$$)
  RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  detail text;
BEGIN
  EXECUTE change;
  EXECUTE command;
  RAISE SQLSTATE 'NOERR';
EXCEPTION WHEN OTHERS THEN
  GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
  RETURN concat_ws(' ', SQLSTATE, substring(SQLERRM FROM '^(?:table|function) \S+'), nullif(detail, ''));
END
$$;
CREATE FUNCTION fail_unless_owner(integer) RETURNS integer IMMUTABLE LANGUAGE plpgsql AS $$
BEGIN
  IF current_setting('test.is_training', true) = 'on' THEN
    RAISE 'an index expression was evaluated';
  END IF;
  RETURN $1;
END
$$;
\pset format unaligned
\pset tuples_only on

SELECT pg_temp.change_and_run(change) FROM (VALUES
  ('SELECT'),
  ('ALTER TABLE connotation_settings ADD extra text'),
  ('ALTER TABLE connotation_access ADD extra text'),
  ('ALTER TABLE connotation_drafts DROP data'),
  ('ALTER TABLE connotation_pending DROP spared, ADD spared bytea'),
  ('ALTER TABLE connotation_segments ALTER header TYPE bigint USING 1'),
  ('ALTER TABLE connotation_segments ALTER model TYPE text COLLATE "default"'),
  ('ALTER TABLE connotation_pages DROP CONSTRAINT connotation_pages_pkey'),
  ('ALTER TABLE connotation_pages DROP CONSTRAINT connotation_pages_pkey, ADD PRIMARY KEY (last_key, segment)'),
  ('ALTER TABLE connotation_pages RENAME TO old; CREATE VIEW connotation_pages AS TABLE old'),
  ('ALTER TABLE connotation_pages RENAME TO old;
    CREATE TABLE connotation_pages (LIKE old INCLUDING ALL) PARTITION BY HASH (segment)'),
  ('CREATE ACCESS METHOD other TYPE TABLE HANDLER heap_tableam_handler;
    ALTER TABLE connotation_pages SET ACCESS METHOD other'),
  ('ALTER TABLE connotation_pages ALTER data DROP NOT NULL; UPDATE connotation_pages SET data = NULL'),
  ('ALTER TABLE connotation_segments ALTER header DROP NOT NULL; UPDATE connotation_segments SET header = NULL'),
  ('ALTER TABLE connotation_settings ALTER labels DROP NOT NULL; UPDATE connotation_settings SET labels = NULL'),
  ('CREATE INDEX plain ON connotation_pending (label)'),
  ('CREATE INDEX expression ON connotation_pending ((label + fail_unless_owner(1))); SET test.is_training = on'),
  ('CREATE INDEX partial ON connotation_pending (label) WHERE fail_unless_owner(1) = 1; SET test.is_training = on')
) t (change);

CREATE TEMP VIEW examples AS SELECT 'good' AS body, '+' AS label;

-- Binds the C function of connotation_`name` with another signature.
CREATE FUNCTION pg_temp.build_binding(name text, signature text) RETURNS text
  RETURN (SELECT format('CREATE FUNCTION bound%s AS %L, %L LANGUAGE c', signature, probin, prosrc)
          FROM pg_proc WHERE proname = 'connotation_' || name ORDER BY oid LIMIT 1);
SELECT pg_temp.change_and_run(pg_temp.build_binding(name, signature), 'SELECT * FROM bound' || arguments)
FROM (VALUES
  ('classify', '(text) RETURNS text', $$('good')$$),
  ('train', '() RETURNS integer', '()'),
  ('confusion', '(text, text) RETURNS TABLE (a text, b text, c bigint)', $$('TABLE examples', 'm')$$),
  ('confusion', '(text, text) RETURNS TABLE (a text, b text)', $$('TABLE examples', 'm')$$),
  ('confusion', '(text, text) RETURNS TABLE (a text, b text, c bigint, d text)', $$('TABLE examples', 'm')$$),
  ('confusion', '(text, text) RETURNS TABLE (a text, b text, c text)', $$('TABLE examples', 'm')$$)
) t (name, signature, arguments);

-- The whole messages.
BEGIN;
ALTER TABLE connotation_pages ADD extra text;
SELECT connotation_export('m');
ROLLBACK;
SELECT pg_temp.build_binding('export', '() RETURNS bytea') AS binding \gset
:binding;
SELECT bound();

DROP FUNCTION bound, fail_unless_owner;
CALL pg_temp.drop_models();
