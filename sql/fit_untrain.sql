-- An untrained token is removed from a fitted model, although it had a fitted weight.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

CREATE TEMP TABLE kept AS SELECT body, label FROM pg_temp.generate_corpus(1, 200);
CREATE TEMP TABLE secrets AS SELECT 'zqxjkv w' || n AS body, '+' AS label FROM generate_series(1, 6) n;
CREATE TEMP VIEW texts AS TABLE kept UNION ALL TABLE secrets;
CREATE TEMP VIEW token_visibility AS
  SELECT connotation_classify('zqxjkv', threshold => 0) IS NOT NULL AS classify,
         EXISTS (SELECT FROM connotation_explain('zqxjkv w1') WHERE token ~ 'zqx') AS explain,
         EXISTS (SELECT FROM connotation_lookup('zqxjkv')) AS lookup,
         EXISTS (SELECT FROM connotation_top_tokens('+', n => 10000) WHERE token ~ 'zqx') AS top_tokens,
         position('zqx' IN connotation_export()) > 0 AS export,
         EXISTS (SELECT FROM connotation_pages WHERE position('zqx' IN data) > 0) AS stored;

SELECT connotation_fit('TABLE texts');
TABLE token_visibility;
SELECT count(connotation_untrain(body, label)) FROM secrets;
TABLE token_visibility;
CREATE TEMP TABLE predictions AS SELECT body, p.* FROM texts, connotation_predict(body) p;

-- The export still reproduces every prediction.
BEGIN;
SELECT connotation_import(connotation_export(), 'copy');
SELECT pg_temp.compare_queries('TABLE predictions', pg_temp.build_predictions_query('texts', 'copy'));
ROLLBACK;

-- Pruning does not count the untrained token among those that it drops.
SELECT connotation_prune('default', 1);

-- Compaction removes the token's fitted weights and changes no prediction. A second one is a no-op.
SELECT connotation_compact();
TABLE token_visibility;
SELECT fitted, pg_temp.compare_queries('TABLE predictions', pg_temp.build_predictions_query('texts', model))
FROM connotation_models;
CREATE TEMP TABLE segments AS SELECT id FROM connotation_segments;
SELECT connotation_compact();
SELECT pg_temp.compare_queries('TABLE segments', 'SELECT id FROM connotation_segments');

-- The tokens of a text that was fitted but never trained keep their fitted weights.
SELECT connotation_fit('TABLE texts'), connotation_compact();
TABLE token_visibility;

-- A fit to wrong labels fades when they are corrected.
CREATE TEMP TABLE relabelled AS
  SELECT body, label, CASE label WHEN '+' THEN '-' WHEN '-' THEN '0' ELSE '+' END AS wrong_label
  FROM pg_temp.generate_corpus(2, 600);
SELECT connotation_create('corrected'), connotation_create('unfitted');
SELECT connotation_fit('SELECT body, wrong_label FROM relabelled', 'corrected');
SELECT count(connotation_untrain(body, wrong_label, 'corrected')) FROM relabelled;
SELECT connotation_train_from('SELECT body, label FROM relabelled', model)
FROM unnest('{corrected,unfitted}'::text[]) model;
SELECT corrected.accuracy > unfitted.accuracy - 0.01 AS accurate
FROM connotation_evaluate('SELECT body, label FROM relabelled', 'corrected') corrected,
     connotation_evaluate('SELECT body, label FROM relabelled', 'unfitted') unfitted;

CALL pg_temp.drop_models();
