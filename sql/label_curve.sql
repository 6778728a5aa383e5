-- The precision and recall of one label, and evaluation on labels that the model lacks.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql
\i :root/sql/include/multi_label.sql

SELECT connotation_create('single', '{a,b,c}');
SELECT connotation_train_from($$SELECT body, label FROM pg_temp.generate_corpus(1, 300, '{a,b,c}')$$, 'single');
CALL pg_temp.create_multi_label_models('multi');
SELECT connotation_train_from('SELECT body, labels FROM pg_temp.generate_multi_label_corpus(1, 100)', 'multi');
CREATE TEMP TABLE tests AS
  SELECT 'single' AS model, body, ARRAY[label] AS labels FROM pg_temp.generate_corpus(2, 150, '{a,b,c}')
  UNION ALL SELECT 'multi', body, labels FROM pg_temp.generate_multi_label_corpus(2, 150)
  UNION ALL VALUES ('single', 'zorble', '{b}'::text[]), ('multi', 'zorble', '{b}');
CREATE TEMP TABLE probabilities AS
  SELECT model, 'b' = ANY (labels) AS has_label, connotation_probability(body, 'b', model) FROM tests;
CREATE TEMP TABLE curves AS
  SELECT model, curve.* FROM unnest('{single,multi}'::text[]) model,
       connotation_thresholds(format('SELECT body, labels FROM tests WHERE model = %L', model), model, ' B') curve;
SELECT array_agg(threshold) FROM curves WHERE model = 'single';

-- Precision needs 50 texts. At its Wilson lower bound, the observed count is 1.645 standard
-- deviations above the expected one.
SELECT model, bool_and(texts = flagged AND correct = hits) AS same_texts,
       bool_and(precision IS NOT DISTINCT FROM CASE WHEN flagged >= 50 THEN hits / flagged END) AS same_precision,
       bool_and(recall = hits / actual) AS same_recall,
       bool_and(abs(hits - flagged * min_precision -
                    1.644854 * sqrt(flagged * min_precision * (1 - min_precision))) < 1e-4) AS same_bound,
       bool_and(abs(length(precision_bar) - 20 * hits / greatest(flagged, 1)) <= 0.5 AND
                abs(length(recall_bar) - 20 * recall) <= 0.5 AND
                abs(length(rtrim(precision_bar, '.')) - 20 * coalesce(min_precision, 0)) <= 0.5) AS to_scale
FROM curves c, LATERAL (
  SELECT count(*) FILTER (WHERE connotation_probability >= threshold) AS flagged,
         count(*) FILTER (WHERE connotation_probability >= threshold AND has_label)::float8 AS hits,
         count(*) FILTER (WHERE has_label) AS actual
  FROM probabilities p WHERE p.model = c.model) expected
GROUP BY 1 ORDER BY 1;

-- Three right answers promise little.
SELECT connotation_create('fruit', '{apple,pear,plum}', 'product');
SELECT count(connotation_train(word, word, 'fruit')) FROM unnest('{apple,pear}'::text[]) word;
SELECT threshold, texts, precision, recall, min_precision::numeric(3, 2), precision_bar
FROM connotation_thresholds($$SELECT 'pear', 'pear' FROM generate_series(1, 3)$$, 'fruit', 'pear')
WHERE threshold IN (0.5, 0.999);
SELECT * FROM connotation_thresholds($$SELECT 'pear', 'pear'$$, 'fruit', 'fig');
SELECT * FROM connotation_thresholds($$SELECT 'pear', 'pear'$$, 'fruit', NULL);
SELECT * FROM connotation_thresholds($$SELECT 'pear', 'pear'$$, 'fruit', ' ');

-- The form without a label warns if its precision hides a label that is missed.
SELECT coverage, precision
FROM connotation_thresholds($$SELECT 'apple', CASE WHEN n <= 3 THEN 'pear' ELSE 'apple' END
                              FROM generate_series(1, 100) n$$, 'fruit')
WHERE threshold = 0.9;

-- Rows with a label that the model lacks count as wrong.
\set unknown 'VALUES (''apple'', ''apple''), (''apple'', ''Fig ''), (''pear'', ''fig''), (''?'', ''lime'')'
SELECT texts, accuracy, coverage FROM connotation_evaluate(:'unknown', 'fruit');
SET client_min_messages = error;
SELECT * FROM connotation_report(:'unknown', 'fruit');
SELECT * FROM connotation_confusion(:'unknown', 'fruit');
RESET client_min_messages;
SELECT texts, exact_match FROM connotation_evaluate_multi($$SELECT 'ax1 ax2', ARRAY['a', 'z']$$, 'multi');

-- A wrong column is still an error, and so is an unknown label to train on.
SELECT * FROM connotation_evaluate($$SELECT 'apple', 'a ripe one'$$, 'fruit');
SELECT * FROM connotation_evaluate($$SELECT 'a ripe one', generate_series(1, 2000)$$, 'fruit');
SELECT * FROM connotation_cross_validate(:'unknown', 'fruit');
CALL pg_temp.drop_models();
