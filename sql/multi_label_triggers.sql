-- Triggers on array columns.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql
\i :root/sql/include/multi_label.sql

CREATE TYPE topic AS ENUM ('a', 'b', 'c', 'd');
CREATE TABLE tickets (id int, body text, topics topic[]);
CALL pg_temp.create_multi_label_models('auto', 'expected');

-- Compares the auto-trained model with one that is trained on the table's current rows.
CREATE FUNCTION pg_temp.compare_with_table() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  PERFORM connotation_reset('expected');
  PERFORM connotation_train_from('SELECT body, topics FROM tickets', 'expected');
  RETURN concat_ws(', ', pg_temp.compare_models('auto', 'expected'),
                   (SELECT string_agg(texts::text, ' = ') FROM connotation_models
                    WHERE model IN ('auto', 'expected')),
                   pg_temp.compare_queries(pg_temp.build_predictions_query('tickets', 'auto'),
                                           pg_temp.build_predictions_query('tickets', 'expected')));
END
$$;

INSERT INTO tickets SELECT id, body, labels::topic[] FROM pg_temp.generate_multi_label_corpus(1, 100);
SELECT connotation_auto_train('tickets', 'body', 'topics', 'auto');
INSERT INTO tickets SELECT 100 + id, body, labels::topic[] FROM pg_temp.generate_multi_label_corpus(2, 150);
SELECT pg_temp.compare_with_table();
UPDATE tickets SET topics = CASE id % 3 WHEN 0 THEN NULL WHEN 1 THEN '{}' ELSE topics || 'd'::topic END
WHERE id <= 45;
SELECT pg_temp.compare_with_table();
DELETE FROM tickets WHERE id <= 45;
SELECT pg_temp.compare_with_table();
BEGIN;
TRUNCATE tickets;
SELECT pg_temp.compare_with_table();
ROLLBACK;

-- Renaming an enum value retrains the rows, so the new name must be a label.
ALTER TYPE topic RENAME VALUE 'd' TO 'e';
ALTER TYPE topic RENAME VALUE 'd' TO 'D';
SELECT pg_temp.compare_with_table();
ALTER TYPE topic RENAME VALUE 'D' TO 'd';

-- A refresh repairs drift, and refits.
ALTER TABLE tickets DISABLE TRIGGER USER;
DELETE FROM tickets WHERE id > 240;
ALTER TABLE tickets ENABLE TRIGGER USER;
SELECT connotation_refresh('auto');
SELECT pg_temp.compare_with_table();
SELECT connotation_fit('SELECT body, topics FROM tickets WHERE id <= 100', 'auto');
SELECT connotation_refresh('auto');
SELECT connotation_fit('SELECT body, topics FROM tickets', 'expected');
SELECT pg_temp.compare_queries(pg_temp.build_predictions_query('tickets', 'auto'),
                               pg_temp.build_predictions_query('tickets', 'expected'));

-- Labelling. A column that is not an array gets the first label.
CREATE TABLE inbox (id int, body text, names text[], topics topic[], first_topic topic, certainty real);
INSERT INTO inbox SELECT id, body FROM pg_temp.generate_multi_label_corpus(3, 20);
SELECT connotation_auto_label('inbox', 'body', 'names', 'auto', probability_column => 'certainty'),
       connotation_auto_label('inbox', 'body', 'topics', 'auto'),
       connotation_auto_label('inbox', 'body', 'first_topic', 'auto');
CALL connotation_backfill('inbox', 'names');
CALL connotation_backfill('inbox', 'topics');
CALL connotation_backfill('inbox', 'first_topic');
INSERT INTO inbox SELECT 20 + id, body FROM pg_temp.generate_multi_label_corpus(4, 20);
CREATE VIEW agreement AS
  SELECT count(*) FILTER (WHERE names = answer) AS names,
         count(*) FILTER (WHERE topics::text[] = answer) AS topics,
         count(*) FILTER (WHERE first_topic::text IS NOT DISTINCT FROM answer[1]) AS first_topic,
         min(cardinality(answer)) = 0 AND max(cardinality(answer)) > 1 AS has_all_sizes
  FROM inbox, connotation_classify_multi(body, 'auto') answer;
TABLE agreement;

-- The model's labels follow the text, also from an empty array.
UPDATE inbox SET body = c.body FROM pg_temp.generate_multi_label_corpus(5, 40) c WHERE c.id = inbox.id;
TABLE agreement;

-- A person's labels stay, an empty array included. A text without a known word gets NULL.
TRUNCATE inbox;
INSERT INTO inbox VALUES (1, 'ax1 ax2 w1', '{}', '{}'), (2, 'ax1 ax2 w1', '{c}', '{c}'), (3, 'zorble', NULL, NULL);
UPDATE inbox SET body = 'bx3 bx4 w1 w2 w3' WHERE id < 3;
SELECT id, names, topics, certainty FROM inbox ORDER BY id;

-- In a NOT NULL column, the empty array of a missing prediction is not a person's.
CREATE TABLE required (body text, topics varchar(5)[] NOT NULL, certainty real);
SELECT connotation_auto_label('required', 'body', 'topics', 'auto', probability_column => 'certainty');
INSERT INTO required VALUES ('zorble') RETURNING topics, certainty;
UPDATE required SET body = 'bx3 bx4 w1 w2 w3' RETURNING topics;

-- The element type must hold every label. A label that is added later does not fail a write.
CREATE TABLE numbers (body text, topics int[]);
SELECT connotation_auto_label('numbers', 'body', 'topics', 'auto');
SELECT connotation_alter('auto', add_labels => '{e}');
SELECT count(connotation_train('zebra quagga', '{a,e}', 'auto')) FROM generate_series(1, 20);
SELECT connotation_detach('inbox', 'first_topic');
INSERT INTO inbox (body) VALUES ('zebra quagga') RETURNING 'e' = ANY (names) AS has_new_label, topics;

-- A single-label model reads and writes arrays of at most one label.
CREATE TABLE reviews (body text, labels text[], predicted text[]);
SELECT connotation_auto_train('reviews', 'body', 'labels');
INSERT INTO reviews VALUES ('good', '{+}'), ('bad', '{-}'), ('unsure', '{}');
INSERT INTO reviews VALUES ('mixed', '{+,-}');
SELECT connotation_auto_label('reviews', 'body', 'predicted', threshold => 0);
INSERT INTO reviews VALUES ('good') RETURNING predicted;
DELETE FROM reviews;
SELECT texts FROM connotation_models WHERE model = 'default';

DROP VIEW agreement;
DROP TABLE tickets, inbox, required, numbers, reviews;
DROP TYPE topic;
CALL pg_temp.drop_models();
