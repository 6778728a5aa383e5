-- Predictions do not depend on how much of a model is cached.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

-- Each text has a unique word, so most features are rare and some are unknown.
CREATE TEMP TABLE texts AS
  SELECT id, body || ' r' || id AS body, label FROM pg_temp.generate_corpus(1, 3000);

CREATE FUNCTION pg_temp.train_range(model text, first int, last int) RETURNS bigint
  RETURN connotation_train_from(
    format('SELECT body, label FROM texts WHERE id BETWEEN %s AND %s', first, last), model);

-- Returns the probabilities that `model` predicts for one text in `stride`.
CREATE FUNCTION pg_temp.get_probabilities(model text, stride int) RETURNS float8[] STABLE
  RETURN ARRAY(SELECT p.probability FROM texts, connotation_predict(body, model) p
               WHERE id % stride = 1 % stride ORDER BY id, p.label);

-- The expected probabilities after training texts 1 to `last`, from models trained in one call.
CREATE TEMP TABLE expected_probabilities (last int, stride int, probabilities float8[]);
DO $$
DECLARE
  last int;
BEGIN
  FOREACH last IN ARRAY '{2000,2010,2020,2100,2900}'::int[] LOOP
    PERFORM connotation_create('reference');
    PERFORM pg_temp.train_range('reference', 1, last);
    INSERT INTO expected_probabilities
      SELECT last, stride, pg_temp.get_probabilities('reference', stride)
      FROM unnest('{1,4,1005}'::int[]) stride;
    PERFORM connotation_drop('reference');
  END LOOP;
END
$$;
SELECT stride, count(DISTINCT probabilities),
       min(cardinality(probabilities)) > 3 * 2000 / stride AS enough_predictions
FROM expected_probabilities GROUP BY stride ORDER BY stride;

CREATE FUNCTION pg_temp.check_probabilities(step text, last int, stride int) RETURNS text
  RETURN step || CASE WHEN (last, stride, pg_temp.get_probabilities('default', stride))
                           IN (TABLE expected_probabilities) THEN E': right\n' ELSE E': WRONG\n' END;

-- Applies each type of change to the default model, and checks one text in `stride` after each.
CREATE PROCEDURE pg_temp.check_cache_refresh(stride int, OUT steps text) LANGUAGE plpgsql AS $$
BEGIN
  PERFORM connotation_drop('default');
  PERFORM pg_temp.train_range('default', 1, 2000);
  COMMIT;
  steps := pg_temp.check_probabilities('stored', 2000, stride);

  PERFORM connotation_train(body, label) FROM texts WHERE id BETWEEN 2001 AND 2010;
  steps := steps || pg_temp.check_probabilities('pending', 2010, stride);
  BEGIN
    PERFORM connotation_train(body, label) FROM texts WHERE id BETWEEN 2011 AND 2020;
    steps := steps || pg_temp.check_probabilities('in a savepoint', 2020, stride);
    RAISE division_by_zero;
  EXCEPTION WHEN division_by_zero THEN
    steps := steps || pg_temp.check_probabilities('savepoint rolled back', 2010, stride);
  END;
  COMMIT;
  steps := steps || pg_temp.check_probabilities('committed', 2010, stride);

  PERFORM connotation_untrain(body, label) FROM texts WHERE id BETWEEN 2001 AND 2010;
  steps := steps || pg_temp.check_probabilities('untraining', 2000, stride);
  ROLLBACK;
  steps := steps || pg_temp.check_probabilities('rolled back', 2010, stride);

  FOR i IN 2011..2100 LOOP
    PERFORM connotation_train(body, label) FROM texts WHERE id = i;
    COMMIT;
    PERFORM connotation_classify('w1 r2011');
  END LOOP;
  steps := steps || pg_temp.check_probabilities('small merges', 2100, stride);

  PERFORM pg_temp.train_range('default', 2101, 2900);
  steps := steps || pg_temp.check_probabilities('large addition', 2900, stride);
  COMMIT;
  PERFORM connotation_untrain(body, label) FROM texts WHERE id BETWEEN 2021 AND 2900;
  COMMIT;
  steps := steps || pg_temp.check_probabilities('untrained', 2020, stride);
  PERFORM connotation_compact();
  steps := steps || pg_temp.check_probabilities('compacted', 2020, stride);
  steps := rtrim(steps, E'\n');
END
$$;
\pset format unaligned
\pset tuples_only

-- A few texts read only their own pages; many load the whole model.
CALL pg_temp.check_cache_refresh(1005, NULL);
CALL pg_temp.check_cache_refresh(4, NULL);

-- The same in private memory.
SET connotation.shared_cache_size = 0;
CALL pg_temp.check_cache_refresh(4, NULL);

-- The model fits in neither cache. A Bloom filter fits in the first, but not in the second.
SET connotation.cache_size = '160kB';
CALL pg_temp.check_cache_refresh(4, NULL);
SET connotation.cache_size = '64kB';
CALL pg_temp.check_cache_refresh(4, NULL);
SELECT bytes > 2 * 64 * 1024 AS larger_than_cache FROM connotation_models;

-- Pages are fetched by TID, so there are far fewer index scans than texts.
CREATE FUNCTION pg_temp.count_index_scans() RETURNS bigint
  RETURN pg_stat_get_xact_numscans('connotation_pages_pkey'::regclass);
CREATE FUNCTION pg_temp.count_page_blocks() RETURNS bigint
  RETURN pg_stat_get_xact_blocks_fetched('connotation_pages'::regclass);
BEGIN;
SELECT pg_temp.count_index_scans() AS scans, pg_temp.count_page_blocks() AS blocks \gset
SELECT pg_temp.check_probabilities('by TID', 2020, 1);
SELECT pg_temp.count_index_scans() - :scans < 1000, pg_temp.count_page_blocks() - :blocks > 1000;
COMMIT;

-- connotation_lookup uses the cache too.
BEGIN;
SELECT count(connotation_train(body, label)) FROM texts WHERE id > 2950;
SELECT pg_temp.compare_queries(
  $$SELECT * FROM connotation_counts WHERE token ~ '^[wr][0-9]+$'$$,
  $$SELECT found.* FROM unnest('{w,r}'::text[]) letter, generate_series(0, 3000) number,
                        connotation_lookup(letter || number) found$$);
ROLLBACK;

-- Page TIDs change, and the table shrinks.
VACUUM FULL connotation_pages;
SELECT pg_temp.check_probabilities('moved', 2020, 4);
UPDATE connotation_pages SET data = data;
SELECT pg_temp.check_probabilities('rewritten', 2020, 4);

-- Corruption is detected in pages that were read before, and the session recovers once they are
-- restored.
BEGIN;
UPDATE connotation_pages SET data = set_bit(data, 99, 1 - get_bit(data, 99)) WHERE last_key < 0;
SELECT pg_temp.run_and_get_sqlstate('SELECT pg_temp.get_probabilities(''default'', 1)');
ROLLBACK;
SELECT pg_temp.check_probabilities('repaired', 2020, 1);
BEGIN;
DELETE FROM connotation_pages WHERE last_key < 0;
SELECT pg_temp.run_and_get_sqlstate('SELECT pg_temp.get_probabilities(''default'', 1)');
ROLLBACK;
SELECT pg_temp.check_probabilities('restored', 2020, 1);

-- Two models share a cache that is smaller than either.
SELECT connotation_import(connotation_export(), 'copy');
SELECT count(*) > 700, count(*) FILTER (WHERE a IS DISTINCT FROM b)
FROM texts, connotation_probability(body, '+') a, connotation_probability(body, '+', 'copy') b
WHERE id % 4 = 0 AND a IS NOT NULL;

-- With a large enough cache, the model is loaded completely and no more pages are read.
RESET connotation.cache_size;
SELECT pg_temp.check_probabilities('loading', 2020, 1);
BEGIN;
SELECT pg_temp.count_page_blocks() AS blocks \gset
SELECT connotation_probability('w1 never seen before', '+') IS NOT NULL;
SELECT pg_temp.count_page_blocks() - :blocks;
COMMIT;
SELECT shared_bytes, private_bytes > 64 * 1024, loaded FROM connotation_cache WHERE model = 'default';

-- Rows name more models than the cache has room for, with and without shared tables.
SELECT count(*) FROM generate_series(1, 40) i, connotation_create('tenant' || i),
  LATERAL (SELECT pg_temp.train_range('tenant' || i, 50 * i, 50 * i + 20)) trained (text_count)
WHERE text_count = 21;
CREATE TEMP VIEW tenant_predictions AS
  SELECT id, connotation_probability(body, '+', 'tenant' || 1 + id * 7 % 40) FROM texts WHERE id <= 600;
CREATE TEMP TABLE expected_tenant_predictions AS TABLE tenant_predictions;
SET connotation.cache_size = '128kB';
SELECT pg_temp.compare_queries('TABLE expected_tenant_predictions', 'TABLE tenant_predictions');
RESET connotation.shared_cache_size;
SELECT pg_temp.compare_queries('TABLE expected_tenant_predictions', 'TABLE tenant_predictions');
SELECT count(*) FILTER (WHERE loaded), sum(private_bytes) < 128 * 1024
FROM connotation_cache WHERE model LIKE 'tenant%';
RESET connotation.cache_size;

-- Each row alternates between the statement's snapshot and a later one with all the training so
-- far. Neither rereads the pending rows.
CREATE FUNCTION pg_temp.train_and_classify(body text, label text, model text) RETURNS float8
  LANGUAGE plpgsql AS $$
BEGIN
  PERFORM connotation_train(body, label, model);
  RETURN (SELECT connotation_probability(body, '+', model));
END
$$;
SELECT connotation_import(connotation_export('tenant1'), 'sequential');
CREATE TEMP TABLE expected_alternation AS
  SELECT id, connotation_probability(body, '+', 'tenant1') AS before,
         pg_temp.train_and_classify(body, label, 'sequential') AS after
  FROM texts WHERE id <= 300;
BEGIN;
SELECT pg_stat_get_xact_tuples_returned('connotation_pending_pkey'::regclass) AS tuples \gset
CREATE TEMP TABLE alternation AS
  SELECT id, connotation_probability(body, '+', 'tenant1') AS before,
         pg_temp.train_and_classify(body, label, 'tenant1') AS after
  FROM texts WHERE id <= 300;
SELECT pg_stat_get_xact_tuples_returned('connotation_pending_pkey'::regclass) - :tuples
       BETWEEN 300 AND 5000 AS is_linear;
COMMIT;
SELECT pg_temp.compare_queries('TABLE expected_alternation', 'TABLE alternation');
CALL pg_temp.drop_models();
