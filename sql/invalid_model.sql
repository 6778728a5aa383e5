-- Stored settings are checked only structurally. A model that cannot be read breaks no view, and can
-- be dropped or replaced.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

SELECT connotation_create('good', '{a,b}', 'product'), connotation_train('apple', 'a', 'good');
SELECT connotation_export('good') AS valid_export \gset

-- Another version of ICU may have accepted a locale, a keyword or labels that this one would not.
SELECT connotation_create('foreign', '{+,-}', 'product_split');
UPDATE connotation_settings SET locale = 'qaa', negators = '{not,§}', labels = '{+,-,X,x}'
WHERE model = 'foreign';
SELECT count(connotation_train(body, label, 'foreign'))
FROM (VALUES ('good', '+'), ('bad', '-'), ('upper', 'X'), ('lower', 'x')) t (body, label);
SELECT connotation_alter('foreign', add_labels => '{y}');
SELECT connotation_import(connotation_export('foreign'), 'copy');
SELECT model, locale, labels, connotation_classify('not good', model) AS negated,
       connotation_classify('lower', model) AS lower
FROM connotation_models WHERE model IN ('foreign', 'copy') ORDER BY model;
SELECT connotation_reset('foreign'), connotation_drop('foreign'), connotation_drop('copy');

-- Creates the model "bad", and runs the statement `corruption`.
CREATE PROCEDURE pg_temp.create_bad_model(corruption text) LANGUAGE plpgsql AS $$
BEGIN
  PERFORM connotation_create('bad', '{a,b,c,d,e}'),
          connotation_train_from($q$SELECT 'w' || n, 'e' FROM generate_series(1, 500) n$q$, 'bad'),
          connotation_compact('bad');
  EXECUTE corruption;
END
$$;
CREATE TEMP VIEW bad_settings AS SELECT * FROM connotation_settings WHERE model = 'bad';
CREATE TEMP VIEW bad_segments AS SELECT * FROM connotation_segments WHERE model = 'bad';
CREATE TEMP VIEW bad_pages AS
  SELECT * FROM connotation_pages WHERE segment IN (SELECT id FROM bad_segments);

-- With invalid settings, only the name is shown.
CALL pg_temp.create_bad_model($$UPDATE bad_settings SET method = 'svm'$$);
SELECT model, method, labels, texts, preprocess FROM connotation_models ORDER BY model;
SELECT model, count(*) FROM connotation_labels GROUP BY model ORDER BY model;
TABLE connotation_counts;
SELECT connotation_classify('w1', 'bad');
\echo :LAST_ERROR_SQLSTATE
SELECT call, pg_temp.run_and_get_sqlstate(format('SELECT connotation_%s', call))
FROM unnest(ARRAY[$$train('w1', 'a', 'bad')$$, $$create('bad')$$, $$alter('bad', 0.5)$$,
                  $$reset('bad')$$, $$export('bad')$$]) call;

-- A drop that is rolled back leaves the settings as they were.
BEGIN;
SELECT connotation_drop('bad');
ROLLBACK;
SELECT method FROM bad_settings;
SELECT connotation_drop('bad');

-- With a corrupt segment, the settings are shown too. The detail has a random segment id.
\set VERBOSITY terse
CALL pg_temp.create_bad_model($$UPDATE bad_segments SET header = ''$$);
SELECT model, method, labels, texts FROM connotation_models ORDER BY model;
SELECT connotation_drop('bad');

-- No counts are shown from a model whose later pages are corrupt.
CALL pg_temp.create_bad_model('SELECT');
DELETE FROM bad_pages WHERE last_key > 0;
TABLE connotation_counts;
\set VERBOSITY default
SELECT connotation_drop('bad');

-- Runs `corruption`, reads every view, and runs `recovery`. Returns the SQLSTATEs and the tokens left.
CREATE FUNCTION pg_temp.corrupt_and_recover(corruption text, recovery text)
  RETURNS text LANGUAGE plpgsql SET client_min_messages = error AS $$
DECLARE
  result text;
BEGIN
  CALL pg_temp.create_bad_model(corruption);
  result := (SELECT string_agg(DISTINCT pg_temp.run_and_get_sqlstate('TABLE connotation_' || view), ',')
             FROM unnest('{models,labels,counts,triggers,grants}'::text[]) view);
  EXECUTE recovery;
  result := result || ' ' || ARRAY(SELECT token FROM connotation_counts WHERE model = 'bad')::text;
  PERFORM connotation_drop(model) FROM bad_settings;
  RETURN result;
END
$$;
SELECT corruption,
       pg_temp.corrupt_and_recover(corruption, $$SELECT connotation_drop('bad')$$) AS dropped,
       pg_temp.corrupt_and_recover(
         corruption, format($$SELECT connotation_import(%L, 'bad', 'replace')$$, :'valid_export')) AS replaced
FROM unnest(ARRAY[
  $$UPDATE bad_settings SET method = 'svm'$$, $$UPDATE bad_settings SET method = 'product_split'$$,
  $$UPDATE bad_settings SET locale = 'no such'$$, $$UPDATE bad_settings SET labels = '{}'$$,
  $$UPDATE bad_settings SET labels = '{a,a}'$$, $$UPDATE bad_settings SET threshold = 2$$,
  $$UPDATE bad_settings SET negators = '{""}'$$, $$UPDATE bad_settings SET positive_label = 9$$,
  $$UPDATE bad_segments SET header = ''$$, $$UPDATE bad_segments SET format = 999$$,
  $$UPDATE bad_pages SET data = ''$$]) corruption;

CALL pg_temp.drop_models();
SELECT (SELECT count(*) FROM connotation_segments) AS segments,
       (SELECT count(*) FROM connotation_pages) AS pages;
