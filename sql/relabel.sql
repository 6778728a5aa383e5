-- Renaming, merging and dropping labels.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql
-- Hide the progress notices that a slow machine emits.
SET client_min_messages = warning;

CREATE TEMP VIEW label_texts AS
  SELECT model, string_agg(label || ':' || texts, ' ') AS texts FROM connotation_labels
  WHERE model <> 'default' GROUP BY model ORDER BY model;

-- Applies a seeded sequence of changes to a model and, in SQL, to its rows, with training and
-- untraining in between. After each step, compares the model with one trained on the rows.
CREATE FUNCTION pg_temp.run_sequence(seed int, method text, step_count int)
  RETURNS TABLE (label_count int, comparison text) LANGUAGE plpgsql AS $$
DECLARE
  names text[] := '{a,b,c,d,e,f,g,h}';
  renames jsonb;
  dropped text[];
BEGIN
  CREATE TEMP TABLE examples AS SELECT * FROM pg_temp.generate_corpus(seed, 80, names);
  PERFORM connotation_create('m', names, method), connotation_train_from('SELECT body, label FROM examples', 'm');
  FOR step IN 1 .. step_count LOOP
    -- A target is another label, whose own name may change too, or a new name.
    SELECT coalesce(jsonb_object_agg(name, coalesce(names[target], 'n' || step || '_' || target))
                      FILTER (WHERE action < 0.4), '{}'),
           array_agg(name) FILTER (WHERE action > 0.93)
    INTO renames, dropped
    FROM unnest(names) WITH ORDINALITY u (name, position),
         pg_temp.seeded_random(seed, step, position::int, 1) action,
         CAST(1 + floor(2 * cardinality(names) * pg_temp.seeded_random(seed, step, position::int, 2)) AS int) target;
    names := ARRAY(SELECT DISTINCT coalesce(renames ->> name, name) COLLATE "C" FROM unnest(names) name
                   WHERE array_position(dropped, name) IS NULL ORDER BY 1);
    EXIT WHEN cardinality(names) < 2;
    PERFORM connotation_alter('m', rename_labels => renames, drop_labels => dropped);
    DELETE FROM examples WHERE label = ANY (dropped);
    UPDATE examples SET label = renames ->> label WHERE renames ? label;

    PERFORM connotation_untrain(body, label, 'm') FROM examples WHERE id % 20 = step;
    DELETE FROM examples WHERE id % 20 = step;
    INSERT INTO examples SELECT id + 100 * step, body, label FROM pg_temp.generate_corpus(seed + step, 6, names);
    PERFORM connotation_train(body, label, 'm') FROM examples WHERE id > 100 * step;

    PERFORM connotation_create('expected', names, method),
            connotation_train_from('SELECT body, label FROM examples', 'expected');
    label_count := cardinality(names);
    comparison := pg_temp.compare_models('m', 'expected');
    RETURN NEXT;
    -- Probabilities also depend on the sample weights, which no view shows.
    comparison := (SELECT CASE WHEN max(abs(a.probability - b.probability)) < 1e-4 THEN 'same' ELSE 'differs' END
                   FROM examples e, connotation_predict(e.body, 'm') a, connotation_predict(e.body, 'expected') b
                   WHERE a.label = b.label);
    RETURN NEXT;
    PERFORM connotation_drop('expected');
  END LOOP;
  PERFORM connotation_drop('m');
  DROP TABLE examples;
END
$$;
SELECT method, comparison, count(*) / 2 AS steps, min(label_count), max(label_count)
FROM (VALUES (1, 'bayes'), (2, 'bayes'), (3, 'bayes'), (4, 'graham'), (5, 'product')) v (seed, method),
     pg_temp.run_sequence(seed, method, 6)
GROUP BY 1, 2 ORDER BY 1, 2;

-- Names match as they do elsewhere, labels can swap, and a merged label keeps its spelling and index.
SELECT connotation_create('m', '{bug,defect,Billing,other}');
SELECT count(connotation_train(body, label, 'm'))
FROM (VALUES ('it crashed', 'bug'), ('it froze', 'defect'), ('froze again', 'defect'), ('my invoice', 'billing'),
             ('zqxsecret it', 'other')) v (body, label);
SELECT connotation_alter('m', rename_labels => '{" BUG ": "defect", "defect": "bug"}');
TABLE label_texts;
SELECT connotation_alter('m', rename_labels => '{"defect": " billing", "other": "Other"}');
TABLE label_texts;
SELECT connotation_train('text', 'defect', 'm');

-- Pending rows follow, and a rollback restores both the counts and the cached model.
BEGIN;
SELECT connotation_train('pending', 'bug', 'm'), connotation_classify('froze', 'm', 0);
SAVEPOINT before_rename;
SELECT connotation_alter('m', rename_labels => '{"bug": "other"}');
SELECT connotation_classify('pending', 'm', 0);
ROLLBACK TO before_rename;
SELECT connotation_classify('pending', 'm', 0);
DECLARE old_snapshot CURSOR FOR SELECT connotation_classify('pending', 'm', 0);
SELECT connotation_alter('m', rename_labels => '{"bug": "fault"}', add_labels => '{bug}');
SELECT connotation_train('later', 'bug', 'm');
SELECT connotation_classify('pending', 'm', 0);
FETCH old_snapshot;
COMMIT;
TABLE label_texts;

-- A dropped label's own words leave storage, and shared words stay.
CREATE TEMP VIEW readable AS
  SELECT EXISTS (SELECT FROM connotation_pages WHERE position('zqx'::bytea IN data) > 0) AS readable;
TABLE readable;
SELECT connotation_alter('m', drop_labels => '{other,"",NULL}');
TABLE readable;
SELECT label, count FROM connotation_lookup('it', 'm') WHERE kind = 'word';

-- Bad input changes nothing.
SELECT connotation_alter('m', rename_labels => '{"missing": "x"}');
SELECT connotation_alter('m', drop_labels => '{missing}');
SELECT connotation_alter('m', rename_labels => '{"bug": " "}');
SELECT connotation_alter('m', rename_labels => '{"bug": null}');
SELECT connotation_alter('m', rename_labels => '{"bug": ["x"]}');
SELECT connotation_alter('m', rename_labels => '["bug", "x"]');
SELECT connotation_alter('m', rename_labels => '"bug"');
SELECT connotation_alter('m', rename_labels => '{"bug": "x", "BUG": "y"}');
SELECT connotation_alter('m', rename_labels => '{"bug": "x"}', drop_labels => '{bug}');
SELECT connotation_alter('m', rename_labels => '{"bug": "fault"}', drop_labels => '{billing}');
SELECT pg_temp.run_and_get_sqlstate(
  $$SELECT connotation_alter('m', rename_labels => jsonb_build_object('bug', repeat('x', 256)))$$);
SELECT connotation_alter('m', rename_labels => '{}', drop_labels => '{}');
SELECT connotation_alter('m', rename_labels => '{"bug": 1, "fault": true}');
TABLE label_texts;
SELECT connotation_drop('m');

-- A rename keeps the fit and the roles of +, - and 0, so no probability changes. Neither does
-- dropping or merging an untrained label, which renumbers the others.
CREATE TABLE posts AS SELECT * FROM pg_temp.generate_corpus(7, 120);
SELECT connotation_load_embeddings($$SELECT 'w' || n, ARRAY[n % 3, n % 5, 1]::real[] FROM generate_series(0, 99) n$$);
SELECT connotation_create('mood', '{u,+,spare,-,0}');
SELECT connotation_fit('SELECT body, label FROM posts', 'mood');
CREATE TEMP VIEW predictions AS
  SELECT id, n, round(probability::numeric, 4) FROM posts,
         connotation_predict('not ' || body, 'mood') WITH ORDINALITY p (label, probability, n);
CREATE TEMP TABLE old_predictions AS TABLE predictions;
SELECT fitted_at AS old_fitted_at FROM connotation_models WHERE model = 'mood' \gset
SELECT connotation_alter('mood', rename_labels => '{"+": "good", "-": "bad", "0": "meh", "spare": "meh"}',
                         drop_labels => '{u}');
SELECT labels, positive_label, negative_label, fitted, embeddings, fitted_at = :'old_fitted_at' AS same_time,
       pg_temp.compare_queries('TABLE predictions', 'TABLE old_predictions')
FROM connotation_models WHERE model = 'mood';
SELECT connotation_import(connotation_export('mood'), 'mood', 'replace');
SELECT pg_temp.compare_queries('TABLE predictions', 'TABLE old_predictions');

-- Merging or dropping a trained label deletes the fit.
BEGIN;
SELECT connotation_alter('mood', rename_labels => '{"meh": "bad"}');
SELECT labels, positive_label, negative_label, fitted, texts FROM connotation_models WHERE model = 'mood';
ROLLBACK;
SELECT connotation_alter('mood', drop_labels => '{good}');
SELECT labels, positive_label, negative_label, fitted FROM connotation_models WHERE model = 'mood';
SELECT connotation_create('parity', method => 'product_parity');
SELECT connotation_alter('parity', drop_labels => '{+}');
CALL pg_temp.drop_models();

-- A source table's rows could not be untrained under a name that the model no longer has.
SELECT connotation_create('m');
SELECT connotation_train('zqxdirect', 'u', 'm');
ALTER TABLE posts ADD prediction text;
SELECT connotation_auto_train('posts', 'body', 'label', 'm'), connotation_auto_label('posts', 'body', 'prediction', 'm');
SELECT connotation_alter('m', rename_labels => '{"0": "mixed"}');
SELECT connotation_alter('m', drop_labels => '{0}');
SELECT connotation_alter('m', rename_labels => '{"+": "-", "-": "+"}');

-- These are allowed: a label that no row has, and a name that the rows' spelling still matches.
SET client_min_messages = notice;
SELECT connotation_alter('m', rename_labels => '{"+": "positive"}', drop_labels => '{u}');
SET client_min_messages = warning;
TABLE readable;
DELETE FROM posts WHERE id > 100;
BEGIN;
SELECT connotation_detach('posts');
SELECT connotation_alter('m', rename_labels => '{"0": "-"}');
UPDATE posts SET label = '-' WHERE label = '0';
SELECT connotation_auto_train('posts', 'body', 'label', 'm');
COMMIT;
SELECT connotation_create('expected', '{positive,-}');
SELECT connotation_train_from('SELECT body, label FROM posts', 'expected');
SELECT pg_temp.compare_models('m', 'expected');
DROP TABLE posts CASCADE;
CALL pg_temp.drop_models();

-- In a multi-label model, the texts of a dropped label remain, and only an exact merge is allowed.
CREATE TABLE tickets (body, labels) AS
  VALUES ('crash on payment', '{bug,billing}'::text[]), ('crash', '{bug}'), ('slow refund', '{billing,slow}'),
         ('slow', '{slow}'), ('hello', '{}');
SELECT connotation_create('m', '{slow,bug,billing,unused}', multi_label => true),
       connotation_create('expected', '{defect,billing}', multi_label => true);
SELECT connotation_train_from('TABLE tickets', 'm'),
       connotation_train_from($$SELECT body, array_replace(array_remove(labels, 'slow'), 'bug', 'defect')
                                FROM tickets$$, 'expected');
SELECT connotation_alter('m', rename_labels => '{"bug": "billing"}');
SELECT connotation_alter('m', rename_labels => '{"bug": "defect", "unused": "billing"}', drop_labels => '{slow}');
SELECT connotation_export('m') = connotation_export('expected') AS same_export;

-- Its fit survives the renumbering too, with its thresholds.
CREATE TEMP TABLE posts AS
  SELECT body, CASE id % 4 WHEN 0 THEN ARRAY[label, 'c'] ELSE ARRAY[label] END AS labels
  FROM pg_temp.generate_corpus(8, 120, '{a,b,c}');
SELECT connotation_create('multi', '{unused,a,b,c}', multi_label => true);
SELECT connotation_fit('TABLE posts', 'multi', unlabelled_query => 'SELECT body FROM pg_temp.generate_corpus(9, 50)');
SELECT connotation_drop_embeddings('default');
CREATE TEMP VIEW fit AS
  SELECT body, lower(label), round(probability::numeric, 4), fitted_thresholds -> label AS threshold
  FROM posts, connotation_predict(body, 'multi'), connotation_models WHERE model = 'multi';
CREATE TEMP TABLE old_fit AS TABLE fit;
SELECT connotation_alter('multi', rename_labels => '{"b": "B"}', drop_labels => '{unused}');
SELECT pg_temp.compare_queries('TABLE fit', 'TABLE old_fit'), bool_and(threshold IS NOT NULL) AS has_thresholds
FROM fit;
SELECT validation_accuracy BETWEEN 0.4 AND 1 AS has_accuracy, texts_since_fit
FROM connotation_models WHERE model = 'multi';
DROP TABLE tickets;
CALL pg_temp.drop_models();
