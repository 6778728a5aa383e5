-- A threshold for each label.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

CREATE TEMP VIEW thresholds AS SELECT model, label_thresholds FROM connotation_models ORDER BY model;
CREATE TABLE posts AS SELECT * FROM pg_temp.generate_corpus(2, 200, '{ok,spam,flag}');
SELECT connotation_create('m', '{ok,spam,flag}', threshold => 0.5);
SELECT count(connotation_train(body, label, 'm')) FROM pg_temp.generate_corpus(1, 60, '{ok,spam,flag}');
SELECT connotation_alter('m', label_thresholds => '{" FLAG": 0.2, "spam": "0.8 ", "ok": null}');
TABLE thresholds;

-- The rule, from the probabilities: the most probable label that reaches its own threshold, or else
-- the most probable one that has none, if it reaches the model's.
CREATE TEMP VIEW expected AS
  SELECT id, body, posts.label,
         (array_agg(p.label ORDER BY own IS NULL, probability DESC)
            FILTER (WHERE probability >= coalesce(own, 0.5)))[1] AS answer,
         (array_agg(p.label ORDER BY own IS NULL, probability DESC)
            FILTER (WHERE probability >= coalesce(own, 0)))[1] AS forced_answer,
         (array_agg(p.label ORDER BY probability DESC))[1] AS top_label
  FROM posts LEFT JOIN connotation_predict(body, 'm') p ON true
    LEFT JOIN (VALUES ('flag', 0.2), ('spam', 0.8)) v (label, own) ON v.label = p.label
  GROUP BY 1, 2, 3;
SELECT bool_and(connotation_classify(body, 'm') IS NOT DISTINCT FROM answer) AS follows_rule,
       bool_and(connotation_classify(body, 'm', 0) IS NOT DISTINCT FROM top_label) AS argument_overrides,
       bool_or(answer = 'flag' AND top_label <> 'flag') AS has_promoted_label,
       bool_or(answer IS NULL AND top_label = 'spam') AS has_demoted_label
FROM expected;

-- Evaluation measures the same answers.
SELECT pg_temp.compare_queries(
  $$SELECT accuracy, coverage, precision FROM connotation_evaluate('SELECT body, label FROM posts', 'm')$$,
  $$SELECT count(*) FILTER (WHERE forced_answer = label) / count(*)::float8, count(answer) / count(*)::float8,
           count(*) FILTER (WHERE answer = label) / count(answer)::float8 FROM expected$$) AS evaluate,
  pg_temp.compare_queries($$SELECT * FROM connotation_confusion('SELECT body, label FROM posts', 'm')$$,
                          'SELECT label, forced_answer, count(*) FROM expected GROUP BY 1, 2') AS confusion;

-- A trigger stores the answer, with that label's probability.
CREATE TABLE labelled (id int, body text, label text, probability float8);
SELECT connotation_auto_label('labelled', 'body', 'label', 'm', probability_column => 'probability');
INSERT INTO labelled SELECT id, body FROM posts;
SELECT pg_temp.compare_queries('SELECT id, label FROM labelled', 'SELECT id, answer FROM expected') AS labels,
       (SELECT bool_and(probability = connotation_probability(body, label, 'm')) FROM labelled) AS probabilities;
DROP TABLE labelled;

-- They are settings: exported, kept by a reset, and moved by renames.
SELECT connotation_import(connotation_export('m'), 'copy');
SELECT connotation_reset('copy'), connotation_alter('copy', threshold => 0.6);
SELECT connotation_alter('copy', rename_labels => '{"flag": "abuse", "spam": "ok"}', rename_to => 'renamed');
TABLE thresholds;

-- A new value replaces them all, and a rollback restores them.
BEGIN;
SELECT connotation_alter('m', label_thresholds => '{"ok": 1}');
TABLE thresholds;
SELECT connotation_alter('m', label_thresholds => '{}');
SELECT bool_and(connotation_classify(body, 'm') IS NOT DISTINCT FROM connotation_classify(body, 'm', 0.5))
FROM posts;
ROLLBACK;
SELECT connotation_alter('m', label_thresholds => '{"flag": 1.5}');
SELECT connotation_alter('m', label_thresholds => '{"flag": "high"}');
SELECT connotation_alter('m', label_thresholds => '{"flag": 0.1, "Flag": 0.2}');
SELECT connotation_alter('m', label_thresholds => '{"missing": 0.5}');
SELECT connotation_alter('m', label_thresholds => '0.5');
TABLE thresholds;

-- Lost thresholds are an error, and the model can still be dropped.
DELETE FROM connotation_segments WHERE model = 'renamed';
UPDATE connotation_settings SET threshold = 0.65 WHERE model = 'renamed';
SELECT connotation_classify('w1', 'renamed');
SELECT connotation_drop('renamed');

-- In a multi-label model, a label's own threshold overrides the one that a fit chose.
SELECT connotation_create('multi', '{ok,spam,flag}', multi_label => true);
SELECT connotation_fit('SELECT body, ARRAY[label] FROM posts', 'multi');
CREATE TEMP TABLE fitted AS SELECT body, connotation_classify_multi(body, 'multi') AS labels FROM posts;
SELECT connotation_alter('multi', label_thresholds => '{"flag": 0.02}');
SELECT bool_and('flag' = ANY (answer) = (connotation_probability(body, 'flag', 'multi') >= 0.02)) AS own,
       bool_and(array_remove(answer, 'flag') = array_remove(labels, 'flag')) AS others_unchanged,
       bool_or(answer <> labels) AS has_changed
FROM fitted, connotation_classify_multi(body, 'multi') answer;

DROP TABLE posts CASCADE;
CALL pg_temp.drop_models();
SELECT count(*) FROM connotation_segments;
