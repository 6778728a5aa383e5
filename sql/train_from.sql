-- Training from a query, and what every function that takes a query accepts.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

CREATE TEMP TABLE texts AS
  SELECT body, label FROM pg_temp.generate_corpus(1, 300) UNION ALL
  VALUES ('...', '+'), (NULL, '+'), ('w1', NULL), ('w1', ''), ('w1', ' Negative ');

-- The same counts as row-by-row training, for both feature extraction modes.
SELECT count(connotation_create(method || suffix, method => method))
FROM unnest('{bayes,graham}'::text[]) method, unnest('{_rows,_query}'::text[]) suffix;
SELECT method, count(connotation_train(body, label, method || '_rows'))
FROM unnest('{bayes,graham}'::text[]) method, texts GROUP BY 1 ORDER BY 1;
SELECT connotation_train_from('TABLE texts', method || '_query')
FROM unnest('{bayes,graham}'::text[]) method;
SELECT pg_temp.compare_models(method || '_rows', method || '_query')
FROM unnest('{bayes,graham}'::text[]) method;

-- It adds to the existing counts, can be rolled back, and can be untrained row by row.
BEGIN;
SELECT connotation_train_from('TABLE texts', 'bayes_query');
SELECT count(connotation_untrain(body, label, 'bayes_query')) FROM texts;
SAVEPOINT rolled_back;
SELECT connotation_train_from('TABLE texts', 'bayes_query');
ROLLBACK TO rolled_back;
COMMIT;
SELECT pg_temp.compare_models('bayes_rows', 'bayes_query');

-- A label of any type is read as its text.
CREATE TYPE pg_temp.mood AS ENUM ('glad', 'sad');
CREATE DOMAIN pg_temp.note AS varchar(20);
SELECT connotation_create('it''s typed', '{1,5,2.5,t,f,glad,x}', 'product');
SELECT sum(connotation_train_from(query, 'it''s typed')) FROM (VALUES
  ($$VALUES ('stars', 1), ('stars', 5)$$), ($$SELECT 'half'::varchar, 2.5$$),
  ($$VALUES ('flag'::char(9), true), ('flag', false)$$),
  ($$SELECT 'enum'::pg_temp.note, 'glad'::pg_temp.mood$$),
  ($$SELECT 'byte'::name, 'x'::"char"$$)) q (query);
SELECT token, label FROM connotation_counts WHERE model = 'it''s typed' ORDER BY 1, 2;

-- A file as a spreadsheet saves it: a byte-order mark, label aliases, padding and empty rows. COPY
-- strips CRLF line ends, but other loaders leave a carriage return.
CREATE TEMP TABLE sheet (label, body) AS
  SELECT U&'\FEFFLabel', E'Text\r' UNION ALL
  SELECT CASE label WHEN '+' THEN ' Positive' WHEN '-' THEN U&'NEGATIVE\00A0' ELSE label END,
         ' ' || body || E' \r' FROM texts UNION ALL
  VALUES ('', E'\r'), (NULL, NULL);
SELECT connotation_create('sheet');
SELECT connotation_train_from('SELECT body, label FROM sheet', 'sheet');
DELETE FROM sheet WHERE label LIKE '%Label';
SELECT connotation_train_from('SELECT body, label FROM sheet', 'sheet');
SELECT pg_temp.compare_models('bayes_rows', 'sheet');

-- Any form of a single SELECT is accepted.
SELECT query, connotation_train_from(query) FROM (VALUES
  ($$SELECT 'a;b', '+';$$), ($$ ; SELECT 'a', '+' ; -- done$$), ($$SELECT 'a', '+' -- done$$),
  ($$/* é */ (SELECT 'é' AS label, '+' AS body) UNION SELECT 'b', '-'$$),
  ($$WITH query AS (SELECT 'a' AS x, '+' AS x) TABLE query$$),
  ($$SELECT body, label FROM texts ORDER BY length(body) DESC NULLS LAST LIMIT 2$$),
  ($$SELECT 'a', '+' WHERE false$$), ($$SELECT NULL, NULL$$)) q (query);
SELECT connotation_train_from(U&'\FEFF' || E'SELECT ''a'', ''+'';\r\n') AS from_a_file;
SELECT connotation_export() AS before \gset

SELECT connotation_train_from(' texts ');
SELECT connotation_train_from('public."My texts"');
SELECT connotation_train_from('sheet', 'TABLE texts');
SELECT connotation_train_from('TABLE texts; TABLE texts');
SELECT connotation_train_from('SELECT body FROM texts');
SELECT connotation_train_from('SELECT 1, body, label FROM texts');
SELECT connotation_train_from('SELECT 5, body FROM texts');
SELECT connotation_train_from('SELECT label, body FROM texts');
SELECT connotation_train_from('SELECT bdy, label FROM texts');
SELECT connotation_train_from($$TABLE texts UNION ALL SELECT 'last', 'spam'$$);

-- Every function rejects the same queries, with the same SQLSTATE.
CREATE FUNCTION pg_temp.write_to_model() RETURNS text LANGUAGE sql
  AS $$SELECT connotation_train('written', '+')::text$$;
SELECT query,
       array_agg(DISTINCT pg_temp.run_and_get_sqlstate(format('SELECT connotation_%s(%L)', call, query)))
FROM unnest(ARRAY[
       NULL, '', 'texts', 'TABLE missing', 'SELEKT 1, 2', 'SELECT body FROM texts',
       'SELECT 1, label FROM texts', 'SELECT label, body FROM texts', 'SELECT $1, ''+''',
       'TABLE texts; TABLE texts', 'DELETE FROM texts RETURNING *',
       'WITH d AS (DELETE FROM texts RETURNING *) TABLE d', 'SELECT * INTO copied FROM texts',
       'SELECT * FROM texts FOR UPDATE', 'SELECT pg_temp.write_to_model(), ''+''',
       'SELECT connotation_reset(''default'')::text, ''+''', 'SELECT (1 / 0)::text, ''+'''])
       WITH ORDINALITY q (query, n),
     unnest('{train_from,fit,evaluate,report,confusion,thresholds,cross_validate}'::text[]) call
GROUP BY n, query ORDER BY n;

-- The rejected queries changed nothing, and the transaction can still write after one.
SELECT connotation_export() = :'before' AS unchanged, count(*) FROM texts;
SELECT pg_temp.run_and_get_sqlstate('SELECT connotation_train_from(''SELECT label, body FROM texts'')'),
       connotation_train('written', '+');

-- A query that calls the counting aggregate itself does not replace the counts of its rows.
SELECT connotation_create('outer');
SELECT connotation_train_from($$SELECT 'kept', '+' FROM generate_series(1, 2) n
                                WHERE (SELECT connotation_count('inner' || i * n, '-', 'outer')
                                       FROM generate_series(1, 3) i) IS NOT NULL$$, 'outer');
SELECT token, label, count FROM connotation_counts WHERE model = 'outer' AND kind = 'word';
CALL pg_temp.drop_models();
