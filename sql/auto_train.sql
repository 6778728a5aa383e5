-- connotation_auto_train keeps a model equal to one trained from scratch on its source table.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

CREATE TABLE reviews (id int PRIMARY KEY, body text, label text, prediction text);
CREATE TABLE extra_rows AS SELECT * FROM pg_temp.generate_corpus(2, 100);

-- Compares the default model with a new model trained on reviews. `query_suffix` is appended to the
-- training query, to filter or add rows.
CREATE FUNCTION pg_temp.compare_with_reference(query_suffix text DEFAULT '', OUT texts bigint,
                                               OUT counts text)
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM connotation_create('reference');
  texts := connotation_train_from('SELECT body, label FROM reviews ' || query_suffix, 'reference');
  counts := pg_temp.compare_models('default', 'reference');
  PERFORM connotation_drop('reference');
END
$$;

-- The first call trains on the labelled rows. A second call does not count them again.
INSERT INTO reviews SELECT * FROM pg_temp.generate_corpus(1, 50);
INSERT INTO reviews VALUES (51, 'no label', NULL), (52, 'blank label', ' '), (53, NULL, '+'), (54, '...', '+');
SELECT connotation_auto_train('reviews', 'body', 'label');
SELECT connotation_auto_train('reviews', 'body', 'label');
TABLE connotation_triggers;
SELECT tgname FROM pg_trigger WHERE tgrelid = 'reviews'::regclass ORDER BY 1;
SELECT * FROM pg_temp.compare_with_reference();

-- INSERT, COPY, UPDATE, ON CONFLICT, MERGE and DELETE.
INSERT INTO reviews SELECT id + 100, body, label FROM extra_rows WHERE id <= 10;
COPY reviews (id, body, label) FROM stdin;
111	copied row	Positive
112	copied row	\N
\.
SELECT * FROM pg_temp.compare_with_reference();
UPDATE reviews SET body = body || ' more' WHERE id <= 10;
UPDATE reviews SET label = 'u' WHERE id BETWEEN 5 AND 15 OR id IN (51, 52);
UPDATE reviews SET label = NULL WHERE id = 16;
UPDATE reviews SET body = NULL WHERE id = 17;
UPDATE reviews SET prediction = 'unrelated';
SELECT * FROM pg_temp.compare_with_reference();
INSERT INTO reviews SELECT id + 100, upper(body) || ' again', '-' FROM extra_rows WHERE id BETWEEN 6 AND 15
  ON CONFLICT (id) DO UPDATE SET body = excluded.body, label = excluded.label;
INSERT INTO reviews VALUES (1, 'ignored', '+') ON CONFLICT DO NOTHING;
SELECT * FROM pg_temp.compare_with_reference();
MERGE INTO reviews r USING (SELECT * FROM extra_rows WHERE id BETWEEN 41 AND 60) s ON r.id = s.id
  WHEN MATCHED AND s.id <= 45 THEN DELETE
  WHEN MATCHED THEN UPDATE SET body = s.body, label = s.label
  WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.body, s.label);
SELECT * FROM pg_temp.compare_with_reference();
DELETE FROM reviews WHERE id > 100;
SELECT * FROM pg_temp.compare_with_reference();

-- Writes that are rolled back or rejected do not change the model.
BEGIN;
DELETE FROM reviews WHERE id <= 10;
SAVEPOINT s;
TRUNCATE reviews;
SELECT * FROM pg_temp.compare_with_reference();
ROLLBACK TO s;
SELECT * FROM pg_temp.compare_with_reference();
ROLLBACK;
\set VERBOSITY terse
INSERT INTO reviews VALUES (200, 'fine', '+'), (201, 'odd', 'maybe');
\set VERBOSITY default
SELECT * FROM pg_temp.compare_with_reference();

-- Counts from connotation_train are kept, even by TRUNCATE.
\set extra 'UNION ALL SELECT body, label FROM extra_rows WHERE id <= 5'
SELECT count(connotation_train(body, label)) FROM extra_rows WHERE id <= 5;
TRUNCATE reviews;
SELECT * FROM pg_temp.compare_with_reference(:'extra');

-- Deleting a row that was never trained is not an error, and does not untrain a later row.
BEGIN;
ALTER TABLE reviews DISABLE TRIGGER USER;
INSERT INTO reviews VALUES (1, 'unseen one', '+'), (2, 'unseen two', '+'), (3, 'unseen', 'maybe'), (4, 'unseen four', '-');
ALTER TABLE reviews ENABLE TRIGGER USER;
DELETE FROM reviews WHERE id IN (1, 3);
UPDATE reviews SET label = '-' WHERE id = 2;
INSERT INTO reviews VALUES (1, 'unseen one', '+');
SELECT * FROM pg_temp.compare_with_reference('WHERE id <> 4 ' || :'extra');
TRUNCATE reviews;
COMMIT;
SELECT * FROM pg_temp.compare_with_reference(:'extra');

-- After an ICU upgrade a row's tokens can differ from those it was trained with. Deleting it
-- succeeds, leaves the counts unchanged, and warns once per statement.
BEGIN;
INSERT INTO reviews VALUES (1, 'icebox', '+'), (2, 'icecap', '+'), (3, 'ice', '+'), (4, 'iceman', '+');
SET LOCAL session_replication_role = replica;
UPDATE reviews SET body = replace(body, 'ice', 'ice ');
COMMIT;
BEGIN;
DELETE FROM reviews WHERE id <= 2;
TRUNCATE reviews;
SELECT * FROM pg_temp.compare_with_reference(
  $$UNION ALL VALUES ('icebox', '+'), ('icecap', '+'), ('iceman', '+') $$ || :'extra');
ROLLBACK;
SET session_replication_role = replica;
UPDATE reviews SET body = replace(body, ' ', '');
RESET session_replication_role;
TRUNCATE reviews;

-- Other operations that remove counts are rejected on an auto-trained model.
SELECT connotation_untrain(body, label) FROM extra_rows WHERE id = 1;
SELECT command, pg_temp.run_and_get_sqlstate('SELECT connotation_' || command)
FROM unnest(ARRAY[$$reset('default')$$, $$prune('default')$$, $$drop('default')$$,
                  $$import(connotation_export(), mode => 'replace')$$, $$compact()$$]) command;

-- After connotation_detach the model keeps its counts. Auto-training it again replaces those that
-- came from the table.
INSERT INTO reviews SELECT * FROM pg_temp.generate_corpus(1, 10);
SELECT connotation_detach('reviews');
SELECT count(*) FROM pg_trigger WHERE tgrelid = 'reviews'::regclass;
INSERT INTO reviews VALUES (11, 'too late', '+');
SELECT * FROM pg_temp.compare_with_reference('WHERE id <= 10 ' || :'extra');
SELECT connotation_auto_train('reviews', 'body', 'label');
SELECT * FROM pg_temp.compare_with_reference(:'extra');
SELECT connotation_detach('reviews');
SELECT connotation_reset('default');
SELECT connotation_auto_train('reviews', 'body', 'label');

-- An earlier trigger can update or delete a row before the auto-train trigger has trained it.
CREATE FUNCTION pg_temp.modify_inserted_row() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  CASE NEW.prediction
    WHEN 'edit' THEN
      UPDATE reviews SET body = body || ' edited' WHERE id = NEW.id;
    WHEN 'update, then delete' THEN
      UPDATE reviews SET prediction = NULL WHERE id = NEW.id;
      DELETE FROM reviews WHERE id = NEW.id;
    WHEN 'delete with its duplicate' THEN
      DELETE FROM reviews WHERE id = NEW.id;
      DELETE FROM reviews WHERE body = NEW.body;
    WHEN 'roll back' THEN
      BEGIN
        DELETE FROM reviews WHERE id = NEW.id;
        RAISE division_by_zero;
      EXCEPTION WHEN division_by_zero THEN
      END;
    WHEN 'roll back a copy' THEN
      DELETE FROM reviews WHERE id = NEW.id;
      BEGIN
        INSERT INTO reviews VALUES (NEW.id, NEW.body, NEW.label);
        RAISE division_by_zero;
      EXCEPTION WHEN division_by_zero THEN
      END;
    WHEN 'keep the last five' THEN
      DELETE FROM reviews WHERE id <= (SELECT max(id) - 5 FROM reviews);
    ELSE
  END CASE;
  RETURN NULL;
END
$$;
CREATE TRIGGER a_modify_row AFTER INSERT ON reviews
  FOR EACH ROW EXECUTE FUNCTION pg_temp.modify_inserted_row();
INSERT INTO reviews VALUES (20, 'first meddled', '+', 'edit');
SELECT * FROM pg_temp.compare_with_reference();
INSERT INTO reviews VALUES (21, 'second meddled', '+', 'update, then delete');
SELECT * FROM pg_temp.compare_with_reference();
INSERT INTO reviews VALUES (22, 'too late', '+', 'delete with its duplicate');
SELECT * FROM pg_temp.compare_with_reference();
INSERT INTO reviews VALUES (23, 'third meddled', '+', 'roll back'), (24, 'fourth meddled', '+', 'roll back a copy');
SELECT * FROM pg_temp.compare_with_reference();
INSERT INTO reviews SELECT id + 100, body, label, 'keep the last five' FROM extra_rows;
SELECT * FROM pg_temp.compare_with_reference();

-- Importing pruned counts does not make the model treat such a row's missing counts as pruned.
BEGIN;
SELECT connotation_create('pruned');
SELECT count(connotation_train(body, '+', 'pruned')) FROM unnest('{kept,kept,rare}'::text[]) body;
SELECT connotation_prune('pruned') > 0, connotation_import(connotation_export('pruned'), mode => 'add');
INSERT INTO reviews VALUES (25, 'fifth', '+', 'update, then delete');
SELECT count(*) FROM connotation_lookup('fifth');
ROLLBACK;
DROP TRIGGER a_modify_row ON reviews;

-- TRUNCATE triggers can modify rows too, whatever their names, including the triggers of another
-- table in the same TRUNCATE.
CREATE FUNCTION pg_temp.modify_reviews() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM reviews WHERE id = (SELECT min(id) FROM reviews);
  INSERT INTO reviews SELECT coalesce(max(id), 0) + n, TG_NAME || ' ' || n, '+'
  FROM reviews RIGHT JOIN generate_series(1, 2) n ON true GROUP BY n;
  RETURN NULL;
END
$$;
BEGIN;
CREATE TABLE other_table ();
CREATE TRIGGER other BEFORE TRUNCATE ON other_table EXECUTE FUNCTION pg_temp.modify_reviews();
TRUNCATE reviews, other_table;
SELECT * FROM pg_temp.compare_with_reference();
CREATE TRIGGER a_before BEFORE TRUNCATE ON reviews EXECUTE FUNCTION pg_temp.modify_reviews();
CREATE TRIGGER z_before BEFORE TRUNCATE ON reviews EXECUTE FUNCTION pg_temp.modify_reviews();
CREATE TRIGGER a_after AFTER TRUNCATE ON reviews EXECUTE FUNCTION pg_temp.modify_reviews();
CREATE TRIGGER z_after AFTER TRUNCATE ON reviews EXECUTE FUNCTION pg_temp.modify_reviews();
TRUNCATE reviews;
SELECT * FROM pg_temp.compare_with_reference();

-- After a TRUNCATE fails part way, auto-training continues, even within the same statement.
ALTER TABLE reviews ADD CHECK (body !~ 'z_before');
DO $$
BEGIN
  TRUNCATE reviews;
EXCEPTION WHEN check_violation THEN
  INSERT INTO reviews VALUES (0, 'still followed', '-');
END
$$;
SELECT * FROM pg_temp.compare_with_reference();
ROLLBACK;

-- A model has one source column, and a source column has one model.
SELECT connotation_create('other');
SELECT connotation_auto_train('extra_rows', 'body', 'label');
SELECT connotation_auto_train('reviews', 'body', 'label', 'other');

-- A model is never trained on its own predictions, but may label another column, which may train
-- another model.
UPDATE reviews SET prediction = NULL;
SELECT connotation_auto_label('reviews', 'body', 'label');
SELECT connotation_auto_label('extra_rows', 'body', 'label', 'other');
SELECT connotation_auto_train('extra_rows', 'body', 'label', 'other');
SELECT connotation_auto_label('reviews', 'body', 'prediction');
SELECT connotation_auto_train('reviews', 'body', 'prediction', 'other');
SELECT * FROM connotation_triggers ORDER BY relation::text, action, label_column;
SELECT connotation_detach('reviews', 'prediction');

-- A column that is generated from the model's predictions is rejected as a source too.
CREATE TABLE merged (body text, given text, prediction text,
                     label text GENERATED ALWAYS AS (coalesce(given, prediction)) STORED);
SELECT connotation_create('third');
SELECT pg_temp.run_and_get_sqlstate($$SELECT connotation_auto_train('merged', 'body', 'label', 'third');
                                      SELECT connotation_auto_label('merged', 'body', 'prediction', 'third')$$);
SELECT connotation_auto_label('merged', 'body', 'prediction', 'third');
SELECT connotation_auto_train('merged', 'body', 'label', 'third');
SELECT connotation_auto_train('merged', 'body', 'given', 'third');

-- A second call replaces a trigger that was dropped.
DROP TRIGGER connotation_given_auto_train ON merged;
SELECT status FROM connotation_triggers WHERE model = 'third' AND action = 'train';
INSERT INTO merged (body, given, prediction) VALUES ('unseen', '+', '+');
SELECT connotation_auto_train('merged', 'body', 'given', 'third');
SELECT status FROM connotation_triggers WHERE model = 'third' AND action = 'train';
DROP TABLE merged;

-- A manually created trigger cannot make a model train on its own predictions.
CREATE TRIGGER prediction BEFORE INSERT ON reviews
  FOR EACH ROW EXECUTE FUNCTION connotation_label_row(body, label, 'default');
DROP TABLE reviews, extra_rows;
SELECT connotation_reset('default');

-- Tables that cannot be source tables.
CREATE TABLE partitioned (body text, label text) PARTITION BY LIST (body);
CREATE UNLOGGED TABLE part PARTITION OF partitioned DEFAULT;
CREATE UNLOGGED TABLE unlogged (body text, label text);
CREATE TEMP TABLE delete_on_commit (body text, label text) ON COMMIT DELETE ROWS;
CREATE TEMP TABLE copied ON COMMIT DELETE ROWS AS TABLE delete_on_commit;
SELECT connotation_auto_train('unlogged', 'body', 'label');
SELECT connotation_auto_train('delete_on_commit', 'body', 'label');
SELECT connotation_auto_train('partitioned', 'body', 'label');
SELECT name, pg_temp.run_and_get_sqlstate(
               format($$SELECT connotation_auto_train(%L, 'body', 'label')$$, name))
FROM unnest('{part,unlogged,copied}'::text[]) name;
CREATE TABLE reviews (body text, label text);
WITH inserted AS (INSERT INTO reviews VALUES ('same statement', '+'))
  SELECT connotation_auto_train('reviews', 'body', 'label');

-- An invalid label in an existing row leaves no trigger installed.
INSERT INTO reviews VALUES ('odd', 'maybe');
\set VERBOSITY terse
SELECT connotation_auto_train('reviews', 'body', 'label');
TABLE connotation_triggers;

DROP TABLE partitioned, unlogged, reviews;

-- With inheritance, only the table's own rows count.
CREATE TABLE reviews (body text, label text);
CREATE TABLE child () INHERITS (reviews);
INSERT INTO reviews VALUES ('own', '+'), ('deleted', '+');
INSERT INTO child VALUES ('inherited', '+'), ('deleted', '+');
SELECT connotation_auto_train('reviews', 'body', 'label');
DELETE FROM reviews WHERE body = 'deleted';
SELECT token, count FROM connotation_counts WHERE model = 'default' AND kind = 'word';
DROP TABLE reviews, child;
SELECT connotation_reset('default');

-- A missing model does not fail a write.
CREATE TABLE reviews (body text, label text);
CREATE TRIGGER train AFTER INSERT OR UPDATE OR DELETE ON reviews
  FOR EACH ROW EXECUTE FUNCTION connotation_learn_row(body, label, 'missing');
\set VERBOSITY default
INSERT INTO reviews VALUES ('one', '+'), ('two', '-');
DELETE FROM reviews;
DROP TABLE reviews;

-- Any other temporary table can be a source table. When it is dropped, the model keeps its counts.
CREATE TEMP TABLE reviews AS SELECT * FROM pg_temp.generate_corpus(1, 20);
SELECT connotation_auto_train('reviews', 'body', 'label');
ALTER TABLE reviews ADD note text;
DELETE FROM reviews WHERE id > 15;
SELECT * FROM pg_temp.compare_with_reference();
DROP TABLE reviews;
BEGIN;
SELECT connotation_reset('default');
CREATE TEMP TABLE reviews ON COMMIT DROP AS SELECT * FROM pg_temp.generate_corpus(1, 5);
SELECT connotation_auto_train('reviews', 'body', 'label');
COMMIT;
SELECT texts, (SELECT count(*) FROM connotation_triggers) AS triggers
FROM connotation_models WHERE model = 'default';
CALL pg_temp.drop_models();
