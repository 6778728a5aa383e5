-- A parallel plan gives the same predictions and counts as a serial plan.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

CREATE TABLE parallel_texts WITH (parallel_workers = 2) AS SELECT * FROM pg_temp.generate_corpus(1, 3000);
ANALYZE parallel_texts;
\set query 'SELECT body, label FROM parallel_texts'
\set scan 'SELECT id, connotation_classify(body, ''default'', 0), connotation_tokens(body), connotation_probability(body, ''+'') FROM parallel_texts'

-- Leader participation is off, so that the workers process every row.
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET parallel_leader_participation = off;

CREATE FUNCTION pg_temp.compare_serial_and_parallel(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  plan jsonb;
  result text;
BEGIN
  SET LOCAL max_parallel_workers_per_gather = 0;
  EXECUTE 'CREATE TABLE serial_result AS ' || query;
  SET LOCAL max_parallel_workers_per_gather = 2;
  EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) CREATE TABLE parallel_result AS ' || query INTO plan;
  ASSERT plan @? '$.**."Workers Launched" ? (@ > 0)', 'no worker ran';
  result := pg_temp.compare_queries('TABLE serial_result', 'TABLE parallel_result');
  DROP TABLE serial_result, parallel_result;
  RETURN result;
END
$$;

SELECT connotation_train_from(:'query' || ' WHERE id <= 1000');
EXPLAIN (COSTS OFF) SELECT count(connotation_classify(body)) FROM parallel_texts;
SELECT pg_temp.compare_serial_and_parallel(:'scan');
SELECT pg_temp.compare_serial_and_parallel('
  SELECT id, p.*, e.token, e.weight FROM parallel_texts, connotation_predict(body) p,
                                         connotation_explain(body) e
  WHERE id % 100 = 0 AND p.label = e.label');

-- Workers see their transaction's training, in a temporary segment or pending, but not what it
-- rolled back.
BEGIN;
SELECT count(connotation_train(body || repeat(' ', 20000), label))
FROM parallel_texts WHERE id BETWEEN 1001 AND 1500;
SELECT count(connotation_untrain(body, label)) FROM parallel_texts WHERE id <= 100;
SAVEPOINT rolled_back;
SELECT count(connotation_train(body, 'u')) FROM parallel_texts WHERE id <= 500;
ROLLBACK TO rolled_back;
SELECT pg_temp.compare_serial_and_parallel(:'scan');
ROLLBACK;

-- Counting in workers.
EXPLAIN (COSTS OFF) SELECT connotation_tally(body, label, 'default') FROM parallel_texts;
SELECT pg_temp.compare_serial_and_parallel(
  'SELECT connotation_tally(body, label, ''default'') FROM parallel_texts');
SELECT pg_temp.compare_serial_and_parallel(
  'SELECT label, connotation_tally(body, label, ''default'') FROM parallel_texts GROUP BY 1');

-- train_from runs its query in workers: in the leader, this one would have no labels.
SELECT connotation_create('by_row'), connotation_create('in_workers');
SELECT count(connotation_train(body, label, 'by_row')) FROM parallel_texts;
CREATE FUNCTION parallel_pid() RETURNS int LANGUAGE internal PARALLEL SAFE AS 'pg_backend_pid';
SELECT connotation_train_from(:'query' || ' WHERE parallel_pid() <> ' || pg_backend_pid(),
                              'in_workers');
SELECT pg_temp.compare_models('by_row', 'in_workers');

-- A worker's error keeps its SQLSTATE.
SELECT pg_temp.run_and_get_sqlstate('SELECT connotation_train_from(''SELECT body, id FROM parallel_texts'')');

-- The evaluation functions accept a parallel query too.
SELECT pg_temp.compare_queries(format('SELECT * FROM connotation_confusion(%L)', :'query'),
                               'SELECT label, connotation_classify(body, threshold => 0), count(*)
                                FROM parallel_texts GROUP BY 1, 2');

DROP TABLE parallel_texts;
DROP FUNCTION parallel_pid;
CALL pg_temp.drop_models();
