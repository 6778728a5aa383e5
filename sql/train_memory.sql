-- Counts beyond connotation.train_memory go to disk, and give the same model.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

CREATE TABLE distinct_texts WITH (parallel_workers = 2) AS
  SELECT 'common ' || string_agg(left(md5(id || '.' || word_index), 6), ' ' ORDER BY word_index) AS body,
         (ARRAY['+', '-'])[id % 2 + 1] AS label
  FROM generate_series(1, 2000) id, generate_series(1, 10) word_index GROUP BY id;
\set query 'SELECT body, label FROM distinct_texts'
SELECT count(connotation_create(model))
FROM unnest('{serial,parallel,tally,rows,source}'::text[]) model;

SET max_parallel_workers_per_gather = 0;
SET temp_file_limit = 0;
SELECT connotation_train_from(:'query');
SELECT label, count FROM connotation_lookup('common') WHERE kind = 'word';
SET connotation.train_memory = '1MB';
SELECT pg_temp.run_and_get_sqlstate(format('SELECT connotation_train_from(%L)', :'query'));
RESET temp_file_limit;

SELECT connotation_train_from(:'query', 'serial');
SELECT connotation_import(connotation_tally(body, label, 'tally'), 'tally', 'add') FROM distinct_texts;
SELECT count(connotation_train(body, label, 'rows')) FROM distinct_texts;
SELECT connotation_auto_train('distinct_texts', 'body', 'label', 'source');

SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET parallel_leader_participation = off;
SELECT connotation_train_from(:'query', 'parallel');

SELECT model, connotation_export(model) = connotation_export('default') AS is_same
FROM unnest('{serial,parallel,tally,rows,source}'::text[]) model;

-- LIMIT stops connotation_counts before it reaches the missing pages.
BEGIN;
DELETE FROM connotation_pages WHERE last_key > 0;
SELECT count(*) FROM (SELECT FROM connotation_counts LIMIT 1) first_row;
ROLLBACK;

-- A failure leaves no file.
\set VERBOSITY sqlstate
SELECT connotation_train_from(:'query' || ' UNION ALL SELECT ''last'', ''no such label''');
SELECT name FROM pg_ls_dir('base/pgsql_tmp') name WHERE name LIKE 'pgsql_tmp' || pg_backend_pid() || '.%';

DROP TABLE distinct_texts;
CALL pg_temp.drop_models();
