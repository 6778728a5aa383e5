-- Corrupt storage raises an error, and never gives a wrong result.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

CREATE TEMP TABLE texts AS SELECT * FROM pg_temp.generate_corpus(1, 500);
SELECT connotation_train_from('SELECT body, label FROM texts');
SELECT connotation_export() AS valid_export \gset
SELECT count(*) > 3 AS several_pages FROM connotation_pages;

-- Imports `valid_export` so that nothing is cached, runs the statement `corruption`, and returns
-- the distinct SQLSTATEs of all read paths.
CREATE FUNCTION pg_temp.corrupt_and_read(valid_export bytea, corruption text)
  RETURNS text[] LANGUAGE plpgsql AS $$
BEGIN
  PERFORM connotation_import(valid_export, mode => 'replace');
  EXECUTE corruption;
  RETURN ARRAY(SELECT DISTINCT pg_temp.run_and_get_sqlstate('SELECT ' || read_query) FROM unnest(ARRAY[
    'count(connotation_classify(body)) FROM texts',
    'count(*) FROM texts, unnest(connotation_tokens(body)) word, connotation_lookup(word)',
    'connotation_export()', 'connotation_top_tokens(''+'')', 'connotation_prune(''default'', 1)',
    'count(connotation_untrain(body, label)) FROM texts']) read_query);
END
$$;

CREATE TEMP VIEW pages AS
  SELECT * FROM connotation_pages
  WHERE last_key = (SELECT last_key FROM connotation_pages ORDER BY 1 OFFSET 2 LIMIT 1);
BEGIN;
SELECT name, pg_temp.corrupt_and_read(:'valid_export', corruption) FROM (VALUES
  ('intact', 'SELECT'),
  ('flipped bit', 'UPDATE pages SET data = set_bit(data, 99, 1 - get_bit(data, 99))'),
  ('truncated page', 'UPDATE pages SET data = substr(data, 1, 100)'),
  ('tiny page', 'UPDATE pages SET data = ''\x01'''),
  ('empty page', 'UPDATE pages SET data = '''''),
  ('wrong page', 'UPDATE pages SET data = (SELECT data FROM connotation_pages ORDER BY last_key LIMIT 1)'),
  ('missing page', 'DELETE FROM pages'),
  ('first page', 'DELETE FROM connotation_pages WHERE last_key = (SELECT min(last_key) FROM connotation_pages)'),
  ('last pages', 'DELETE FROM connotation_pages WHERE last_key > 0'),
  ('all pages', 'DELETE FROM connotation_pages'),
  ('header', 'UPDATE connotation_segments SET header = set_bit(header, 99, 1 - get_bit(header, 99))'),
  ('empty header', 'UPDATE connotation_segments SET header = '''''),
  ('labels', 'UPDATE connotation_settings SET labels = ''{-,+,0,u}'''),
  ('method', 'UPDATE connotation_settings SET method = ''graham'''),
  ('later format', 'UPDATE connotation_segments SET format = 99')) t (name, corruption);
ROLLBACK;

-- An error names the model, the segment and the value.
UPDATE connotation_segments SET id = '01234567-89ab-4def-8123-456789abcdef';
UPDATE connotation_pages SET segment = '01234567-89ab-4def-8123-456789abcdef';
BEGIN;
UPDATE connotation_segments SET format = 99;
SELECT connotation_classify('w1');
ROLLBACK;
BEGIN;
UPDATE connotation_segments SET header = '\x0100000000000000';
SELECT connotation_classify('w1');
ROLLBACK;
UPDATE connotation_pages SET data = '\x0200000000000000';
SELECT connotation_lookup('w1');
SELECT connotation_export();
DELETE FROM connotation_pages;
SELECT length(connotation_export());

-- A filter on the model name avoids reading the corrupt model.
SELECT connotation_create('other', method => 'product'), connotation_train('intact', '+', 'other');
SELECT token, count FROM connotation_counts WHERE model = 'other';

-- Resetting the model, as the hint advises, works.
UPDATE connotation_segments SET header = '';
SELECT connotation_reset('default');
SELECT texts FROM connotation_models WHERE model = 'default';

-- Segments without a settings row, as after a partial restore, are not attributed to a new model of
-- the same name.
SELECT connotation_create('lost', '{a,b}');
SELECT connotation_train('apple', 'a', 'lost');
DELETE FROM connotation_settings WHERE model = 'lost';
UPDATE connotation_pages SET segment = '01234567-89ab-4def-8123-456789abcdef'
WHERE segment = (SELECT id FROM connotation_segments WHERE model = 'lost');
UPDATE connotation_segments SET id = '01234567-89ab-4def-8123-456789abcdef' WHERE model = 'lost';
SELECT connotation_create('lost', '{b,a}');
SELECT texts FROM connotation_models WHERE model = 'lost';
CALL pg_temp.drop_models();
