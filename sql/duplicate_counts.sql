-- A row counts once, also if the model was trained on it before it was auto-trained or fitted.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

CREATE TABLE reviews AS SELECT *, 'default' AS tenant FROM pg_temp.generate_corpus(1, 200);
CREATE TABLE other_rows AS SELECT * FROM pg_temp.generate_corpus(2, 50);
CREATE FUNCTION pg_temp.compare_with(query text, with_starter boolean DEFAULT false) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
  result text;
BEGIN
  PERFORM connotation_create('reference'), connotation_train_from(query, 'reference');
  PERFORM connotation_load_starter('reference') WHERE with_starter;
  result := (SELECT count(*) = 2 AND count(DISTINCT texts) = 1 FROM connotation_models
             WHERE model IN ('default', 'reference'))::text;
  IF NOT with_starter THEN
    result := pg_temp.compare_models('default', 'reference');
  END IF;
  PERFORM connotation_drop('reference');
  RETURN result;
END
$$;

-- Fitted on all rows. The predictions do not change, and deleting a row removes its only copy.
BEGIN;
SELECT connotation_fit('SELECT body, label FROM reviews');
CREATE TABLE old_predictions AS SELECT t.body, p.* FROM other_rows t, connotation_predict(t.body) p;
SELECT connotation_auto_train('reviews', 'body', 'label');
SELECT pg_temp.compare_queries('TABLE old_predictions', pg_temp.build_predictions_query('other_rows', 'default'));
DELETE FROM reviews WHERE id <= 20;
SELECT pg_temp.compare_with('SELECT body, label FROM reviews');
ROLLBACK;

-- Fitted on rows that it was not trained on, whose counts the fit keeps. In both kinds of model.
CREATE FUNCTION pg_temp.compare_after_auto_train(multi_label boolean) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  PERFORM connotation_create('seeded', '{+,-,0}', multi_label => multi_label);
  PERFORM connotation_train_from($q$VALUES ('good', '+'), ('bad', '-'), ('plain', '0')$q$, 'seeded');
  PERFORM connotation_fit('SELECT body, label FROM reviews', 'seeded');
  EXECUTE 'CREATE TABLE old_predictions AS ' || pg_temp.build_predictions_query('other_rows', 'seeded');
  PERFORM connotation_auto_train('reviews', 'body', 'label', 'seeded');
  RETURN pg_temp.compare_queries('TABLE old_predictions', pg_temp.build_predictions_query('other_rows', 'seeded'));
END
$$;
BEGIN;
SELECT pg_temp.compare_after_auto_train(false);
ROLLBACK;
BEGIN;
SELECT pg_temp.compare_after_auto_train(true);
ROLLBACK;

-- Trained on some of the rows.
BEGIN;
SELECT connotation_train_from('SELECT body, label FROM reviews WHERE id > 150');
SELECT connotation_auto_train('reviews', 'body', 'label');
SELECT pg_temp.compare_with('SELECT body, label FROM reviews');
ROLLBACK;

-- Trained on the rows and on other texts, which stay, also through a refresh.
BEGIN;
\set both 'SELECT body, label FROM reviews UNION ALL SELECT body, label FROM other_rows'
SELECT connotation_train_from(:'both');
SELECT connotation_auto_train('reviews', 'body', 'label');
SELECT pg_temp.compare_with(:'both');
SELECT connotation_refresh(), pg_temp.compare_with(:'both');
ROLLBACK;

-- Pruned.
BEGIN;
SELECT connotation_train_from('SELECT body, label FROM reviews'), connotation_prune('default') > 0;
SELECT connotation_auto_train('reviews', 'body', 'label');
SELECT pg_temp.compare_with('SELECT body, label FROM reviews');
ROLLBACK;

-- A pruned model of other texts is kept, although a much larger table has all its counts.
BEGIN;
SELECT connotation_train_from('SELECT body, label FROM other_rows LIMIT 10'), connotation_prune('default') > 0;
INSERT INTO reviews SELECT id, body, label, 'default' FROM other_rows;
SELECT connotation_auto_train('reviews', 'body', 'label');
SELECT texts FROM connotation_models WHERE model = 'default';
ROLLBACK;

-- A model that is created after its model_column, and trained before its first refresh.
BEGIN;
UPDATE reviews SET tenant = NULL;
SELECT connotation_auto_train('reviews', 'body', 'label', model_column => 'tenant');
ALTER TABLE reviews DISABLE TRIGGER USER;
UPDATE reviews SET tenant = 'default';
ALTER TABLE reviews ENABLE TRIGGER USER;
SELECT connotation_train_from('SELECT body, label FROM reviews');
SELECT connotation_refresh(), pg_temp.compare_with('SELECT body, label FROM reviews');
ROLLBACK;

-- Neither a label's name nor a phrase of the starter is treated as a row.
BEGIN;
TRUNCATE reviews;
INSERT INTO reviews VALUES (1, 'I love it', '+'), (2, 'terrible', '-');
SELECT connotation_load_starter() > 0 AS loaded, connotation_train('love', '+');
SELECT connotation_auto_train('reviews', 'body', 'label');
SELECT pg_temp.compare_with($$VALUES ('I love it', '+'), ('terrible', '-'), ('love', '+')$$, true);
ROLLBACK;

-- In a multi-label model, a fit gives a trained text only its new label, and counts a new text whole.
CREATE TABLE posts AS SELECT id, body, ARRAY[label] AS topics FROM pg_temp.generate_corpus(3, 80, '{a,b}');
SELECT connotation_create('topics', '{a,b}', multi_label => true),
       connotation_create('reference', '{a,b,c}', multi_label => true);
SELECT connotation_train_from('SELECT body, topics FROM posts', 'topics');
SELECT connotation_alter('topics', add_labels => '{c}');
UPDATE posts SET topics = topics || '{c}' WHERE id % 3 = 0;
INSERT INTO posts VALUES (81, 'entirely new', '{a,c}');
SELECT connotation_fit('SELECT body, topics FROM posts', 'topics'),
       connotation_train_from('SELECT body, topics FROM posts', 'reference');
SELECT pg_temp.compare_models('topics', 'reference'), array_agg(texts) AS texts
FROM connotation_models WHERE model <> 'default';

DROP TABLE reviews, other_rows, posts;
CALL pg_temp.drop_models();
