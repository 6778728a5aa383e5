-- Classifying with a multi-label model, and evaluating it.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql
\i :root/sql/include/multi_label.sql

CREATE TEMP TABLE texts AS SELECT * FROM pg_temp.generate_multi_label_corpus(1, 300);
CREATE TEMP TABLE tests AS SELECT * FROM pg_temp.generate_multi_label_corpus(2, 150);
\set training 'SELECT body, labels FROM texts'
\set testing 'SELECT body, labels FROM tests'
CALL pg_temp.create_multi_label_models('counted', 'fitted');
SELECT connotation_classify_multi('w1', 'counted') AS untrained;
SELECT connotation_train_from(:'training', 'counted'), connotation_fit(:'training', 'fitted');
CREATE TEMP VIEW models (model) AS VALUES ('counted'), ('fitted');

SELECT model, texts, micro_f1 > 0.8 AS is_accurate FROM models, connotation_evaluate_multi(:'testing', model);
SELECT connotation_classify_multi('ax3 w1 ax4 w2 w3', 'fitted') AS one,
       ARRAY(SELECT unnest(connotation_classify_multi('ax3 cx4 w1 ax4 cx5 w2 w3', 'fitted')) ORDER BY 1) AS two,
       connotation_classify_multi('w1 w2 w3', 'fitted') AS none_applies,
       connotation_classify_multi('zorble', 'fitted') AS no_known_word,
       connotation_classify_multi(NULL, 'fitted') AS no_text;

-- The answer is the labels of connotation_predict that reach the threshold, in its order.
SELECT model, threshold, bool_and(answer = expected) AS same_labels,
       bool_and(connotation_classify(body, model, threshold) IS NOT DISTINCT FROM answer[1]) AS same_first
FROM (VALUES ('counted', NULL), ('counted', 0), ('fitted', 0.2), ('fitted', 0.9)) t (model, threshold), tests,
     connotation_classify_multi(body, model, threshold) answer,
     LATERAL (SELECT ARRAY(SELECT label FROM connotation_predict(body, model)
                           WHERE probability >= coalesce(threshold, 0.5))) e (expected)
GROUP BY 1, 2 ORDER BY 1, 2;

-- A threshold that the user sets replaces those of the fit.
SELECT connotation_alter('fitted', threshold => 0.9);
SELECT bool_and(connotation_classify_multi(body, 'fitted') = connotation_classify_multi(body, 'fitted', 0.9))
FROM tests;
SELECT connotation_alter('fitted', threshold => 0.5);

-- The weights of a label add up to its log-odds.
SELECT model, bool_and(abs(1 / (1 + exp(-weight)) - connotation_probability(body, label, model)) < 1e-4)
FROM (SELECT model, body, label, sum(weight) AS weight
      FROM models, tests, connotation_explain(body, model) WHERE id <= 10 GROUP BY 1, 2, 3, id) sums
GROUP BY 1 ORDER BY 1;
SELECT model, bool_and(token ~ 'bx') AS has_own_words
FROM models, connotation_top_tokens('b', model, 3) GROUP BY 1 ORDER BY 1;

-- A fit is exported with its thresholds.
SELECT connotation_import(connotation_export('fitted'), 'imported');
SELECT bool_and(connotation_classify_multi(body, 'imported') = connotation_classify_multi(body, 'fitted'))
FROM tests;

-- The functions for one label treat a set of labels as one answer.
SELECT (e.accuracy, e.macro_f1) = (m.exact_match, m.macro_f1) AS same_metrics
FROM connotation_evaluate(:'testing', 'fitted') e, connotation_evaluate_multi(:'testing', 'fitted') m;
SELECT * FROM connotation_confusion(:'testing', 'fitted');

-- With 100 folds, each of these texts is alone in its fold, so SQL can reproduce the result.
CREATE TEMP TABLE sample AS
  SELECT *, NULL::text[] AS predicted FROM texts WHERE id <= 10;
DO $$
DECLARE
  one sample;
BEGIN
  FOR one IN TABLE sample LOOP
    PERFORM connotation_reset('imported');
    PERFORM connotation_train_from('SELECT body, labels FROM sample WHERE id <> ' || one.id, 'imported');
    UPDATE sample SET predicted = coalesce(connotation_classify_multi(body, 'imported'), '{}')
    WHERE id = one.id;
  END LOOP;
END
$$;
SELECT texts, abs(micro_f1 - expected) < 1e-9 AS same_micro_f1
FROM connotation_cross_validate_multi('SELECT body, labels FROM sample', 'counted', 100),
     (SELECT 2.0 * sum((SELECT count(*) FROM unnest(labels) label WHERE label = ANY (predicted))) /
             sum(cardinality(labels) + cardinality(predicted)) FROM sample) e (expected);
SELECT texts, micro_f1 > 0.8 AS is_accurate
FROM connotation_cross_validate_multi(:'training', 'counted', 3, fit => true);

-- A label that a row lacks, and one that it should not have, are both found.
SELECT id, label, predicted FROM connotation_find_mislabels($$
  SELECT id, body, labels FROM texts UNION ALL
  VALUES (-1, 'bx1 bx2 bx3 bx4 w1 w2', '{}'::text[]), (-2, 'w4 w5 w6', '{d}')$$, 'counted', fit => false)
WHERE id::int < 0 ORDER BY id;

-- The suggested texts have a label near its threshold.
SELECT count(*), bool_and(abs(margin - expected) < 1e-9) AS same_margin
FROM connotation_suggest('SELECT id, body FROM tests', 'counted', 5),
     LATERAL (SELECT min(abs(2 * probability - 1)) FROM connotation_predict(body, 'counted')) e (expected);

-- A single-label model answers with at most one label.
SELECT connotation_train('good', '+'), connotation_train('bad', '-');
SELECT connotation_classify_multi('good', threshold => 0), connotation_classify_multi('good', threshold => 1);
CALL pg_temp.drop_models();
