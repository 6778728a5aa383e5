-- A model keeps the counts of its source table apart from its other training, and
-- connotation_refresh counts them again.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

CREATE TABLE reviews AS SELECT * FROM pg_temp.generate_corpus(1, 60);
CREATE TABLE extra_rows AS SELECT * FROM pg_temp.generate_corpus(2, 20);
CREATE FUNCTION pg_temp.compare_with_reference(model text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  result text;
BEGIN
  PERFORM connotation_create('reference');
  PERFORM connotation_train_from(
    'SELECT body, label FROM reviews UNION ALL SELECT body, label FROM extra_rows', 'reference');
  result := pg_temp.compare_models(model, 'reference');
  PERFORM connotation_drop('reference');
  RETURN result;
END
$$;

-- Other training comes before auto-training, and in the same transaction as writes to the table.
SELECT connotation_create('m');
SELECT connotation_refresh('m');
SELECT connotation_refresh('missing');
SELECT connotation_train_from('SELECT body, label FROM extra_rows WHERE id <= 10', 'm');
SELECT connotation_auto_train('reviews', 'body', 'label', 'm');
BEGIN;
INSERT INTO reviews VALUES (61, 'first', '+');
SELECT count(connotation_train(body, label, 'm')) FROM extra_rows WHERE id BETWEEN 11 AND 15;
SAVEPOINT s;
DELETE FROM reviews WHERE id <= 30;
SELECT connotation_compact('m');
ROLLBACK TO s;
DELETE FROM reviews WHERE id <= 5;
SELECT connotation_compact('m');
SELECT count(connotation_train(body, label, 'm')) FROM extra_rows WHERE id > 15;
INSERT INTO reviews VALUES (62, 'second', '+');
COMMIT;
SELECT connotation_refresh('m'), pg_temp.compare_with_reference('m');

-- A refresh repairs drift in both directions, also with changes pending in its own transaction.
ALTER TABLE reviews DISABLE TRIGGER USER;
SELECT status FROM connotation_triggers;
DELETE FROM reviews WHERE id <= 10;
INSERT INTO reviews VALUES (63, 'unseen', '-');
ALTER TABLE reviews ENABLE TRIGGER USER;
SELECT pg_temp.compare_with_reference('m') = 'same' AS in_sync, status FROM connotation_triggers;
BEGIN;
UPDATE reviews SET label = '0' WHERE id <= 20;
SELECT connotation_refresh('m');
DELETE FROM reviews WHERE id = 63;
COMMIT;
SELECT pg_temp.compare_with_reference('m');
SELECT status FROM connotation_triggers;

-- The status also shows an edit or a new label, but not a text without words or a pending change.
BEGIN;
INSERT INTO reviews VALUES (70, '', '+'), (71, 'pending', '+');
SELECT status FROM connotation_triggers;
SELECT connotation_compact('m');
SELECT status FROM connotation_triggers;
SET LOCAL session_replication_role = replica;
UPDATE reviews SET body = 'longer than before' WHERE id = 71;
SELECT status FROM connotation_triggers;
UPDATE reviews SET body = 'pending', label = '-' WHERE id = 71;
SELECT status FROM connotation_triggers;
ROLLBACK;
WITH inserted AS (INSERT INTO reviews VALUES (64, 'same statement', '+')) SELECT connotation_refresh('m');

-- A fitted model is fitted again.
SELECT connotation_fit('SELECT body, label FROM reviews', 'm');
SELECT connotation_export('m') AS yesterday \gset
CREATE TEMP TABLE old_predictions AS SELECT t.body, p.* FROM extra_rows t, connotation_predict(t.body, 'm') p;
BEGIN;
UPDATE reviews SET label = '+' WHERE id <= 30;
SELECT connotation_refresh('m');
CREATE TEMP TABLE refreshed AS SELECT t.body, p.* FROM extra_rows t, connotation_predict(t.body, 'm') p;
SELECT connotation_fit('SELECT body, label FROM reviews', 'm');
SELECT pg_temp.compare_queries('TABLE refreshed', pg_temp.build_predictions_query('extra_rows', 'm'));

-- It learns from the table's unlabelled rows if the last fit had an unlabelled_query.
SAVEPOINT s;
INSERT INTO reviews SELECT 100 + id, body FROM pg_temp.generate_corpus(3, 100);
\set self_train 'SELECT connotation_fit($$SELECT body, label FROM reviews$$, $$m$$, unlabelled_query => $$SELECT body FROM reviews WHERE label IS NULL$$)'
:self_train;
UPDATE reviews SET label = '-' WHERE id BETWEEN 101 AND 105;
SELECT connotation_refresh('m');
CREATE TEMP TABLE self_trained AS SELECT t.body, p.* FROM extra_rows t, connotation_predict(t.body, 'm') p;
:self_train;
SELECT pg_temp.compare_queries('TABLE self_trained', pg_temp.build_predictions_query('extra_rows', 'm'));

-- A fit stays if it had unlabelled rows from elsewhere, or row weights.
SELECT connotation_fit('SELECT body, label FROM reviews', 'm',
                       unlabelled_query => 'SELECT body FROM pg_temp.generate_corpus(4, 400)');
SELECT connotation_refresh('m');
SELECT connotation_fit('SELECT body, label, id FROM reviews', 'm');
SELECT fitted_at FROM connotation_models WHERE model = 'm' \gset
SELECT connotation_refresh('m');
SELECT fitted_at = :'fitted_at' AS is_same_fit FROM connotation_models WHERE model = 'm';
ROLLBACK TO s;

-- With too few labels for a fit, the weights stay.
DELETE FROM reviews WHERE label <> '+';
SELECT connotation_refresh('m') > 0 AS refreshed;
SELECT fitted FROM connotation_models WHERE model = 'm';
ROLLBACK;

-- connotation_import_fit goes back to an earlier fit, and leaves the counts alone.
SELECT connotation_fit('SELECT body, label FROM extra_rows', 'm');
SELECT pg_temp.compare_queries('TABLE old_predictions', pg_temp.build_predictions_query('extra_rows', 'm'))
       = 'same' AS is_old_fit;
SELECT connotation_import_fit(:'yesterday', 'm');
SELECT pg_temp.compare_queries('TABLE old_predictions', pg_temp.build_predictions_query('extra_rows', 'm'));
SELECT connotation_create('other', '{a,b}');
SELECT connotation_import_fit(:'yesterday', 'other');
SELECT connotation_import_fit(connotation_export('other'), 'other');
SELECT connotation_detach('reviews');

-- An export of the model before any fit removes the weights.
SELECT connotation_create('unfitted');
SELECT connotation_import_fit(connotation_export('unfitted'), 'm');
SELECT fitted FROM connotation_models WHERE model = 'm';

-- The order of connotation_load_starter and connotation_auto_train does not matter.
CREATE TABLE same_reviews AS TABLE reviews;
SELECT connotation_create('before'), connotation_create('after');
SELECT connotation_load_starter('before') > 0 AS loaded;
SET client_min_messages = warning;
SELECT connotation_auto_train('reviews', 'body', 'label', 'before');
RESET client_min_messages;
SELECT connotation_auto_train('same_reviews', 'body', 'label', 'after');
SELECT connotation_load_starter('after') > 0 AS loaded;
SELECT connotation_compact('after'), connotation_refresh('after');
SELECT connotation_export('before') = connotation_export('after') AS same;
SELECT connotation_load_starter('after');
DROP TABLE reviews, same_reviews;

-- A table that is restored alone brings its triggers, but no counts.
CREATE TABLE reviews AS SELECT * FROM pg_temp.generate_corpus(1, 10);
SELECT connotation_train_from('SELECT body, label FROM extra_rows');
CREATE TRIGGER a AFTER INSERT OR UPDATE OR DELETE ON reviews
  FOR EACH ROW EXECUTE FUNCTION connotation_learn_row(body, label, 'default');
CREATE TRIGGER b BEFORE TRUNCATE ON reviews EXECUTE FUNCTION connotation_learn_row(body, label, 'default');
CREATE TRIGGER c AFTER TRUNCATE ON reviews EXECUTE FUNCTION connotation_learn_row(body, label, 'default');
INSERT INTO reviews VALUES (11, 'new', '+');
SELECT status FROM connotation_triggers;
SELECT connotation_refresh('default'), pg_temp.compare_with_reference('default');
SELECT status FROM connotation_triggers;

-- Texts that were untrained by hand while the table was detached leave no negative count.
SELECT connotation_detach('reviews');
SELECT connotation_untrain('new', '+');
DELETE FROM reviews WHERE id = 11;
SELECT connotation_auto_train('reviews', 'body', 'label');
SELECT count(*) AS negative_counts FROM connotation_counts WHERE model = 'default' AND count < 0;

DROP TABLE reviews, extra_rows;
CALL pg_temp.drop_models();
