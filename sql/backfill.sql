-- connotation_backfill labels existing rows in batches.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

SELECT count(connotation_train(body, label)) FROM pg_temp.generate_corpus(1, 200);
CREATE TABLE posts (id int, body text, label text, p float8) PARTITION BY RANGE (id);
CREATE TABLE posts_a PARTITION OF posts FOR VALUES FROM (1) TO (201);
CREATE TABLE posts_b PARTITION OF posts FOR VALUES FROM (201) TO (1000);
CREATE TABLE posts_empty PARTITION OF posts DEFAULT;
INSERT INTO posts
  SELECT id, body, CASE id % 10 WHEN 0 THEN 'supplied' WHEN 1 THEN ' ' END FROM pg_temp.generate_corpus(2, 300);
INSERT INTO posts VALUES (301, NULL), (302, 'zorble');
CREATE TEMP VIEW summary AS
  SELECT count(*) FILTER (WHERE label = 'supplied' AND p IS NULL) AS supplied,
         count(*) FILTER (WHERE label IS DISTINCT FROM 'supplied' AND
           (nullif(label, ' '), p) IS DISTINCT FROM
           (connotation_classify(body, threshold => 0.5),
            (SELECT probability FROM connotation_predict(body, top_k => 1)))) AS wrong,
         bool_or(label IS NULL AND p IS NOT NULL) AS some_abstained,
         bool_or(label IN ('+', '-', '0')) AS some_labelled
  FROM posts;

CALL connotation_backfill('posts', 'label');
SELECT connotation_auto_label('posts', 'body', 'label', threshold => 0.5, probability_column => 'p');

-- Each batch is a transaction. A second run changes no row, although some stay NULL.
CALL connotation_backfill('posts', 'label', batch_size => 50);
TABLE summary;
SELECT count(DISTINCT xmin::text) >= 6 AS has_batches, max(batch_size) <= 50 AS within_batch_size
FROM (SELECT xmin, count(*) OVER (PARTITION BY xmin::text) AS batch_size FROM posts WHERE p IS NOT NULL) s;
CALL connotation_backfill('posts', 'label', batch_size => 1);

-- Only relabel renews the model's labels, and it keeps the supplied ones.
SELECT count(connotation_train(body, label)) FROM pg_temp.generate_corpus(3, 200);
SET client_min_messages = warning;
CALL connotation_backfill('posts', 'label');
SELECT wrong > 0 AS some_outdated FROM summary;
CALL connotation_backfill('posts', 'label', batch_size => 7, relabel => true);
TABLE summary;

-- With overwrite, relabel replaces every label.
SELECT connotation_auto_label('posts', 'body', 'label', threshold => 0.5, probability_column => 'p', overwrite => true);
CALL connotation_backfill('posts_b', 'label', relabel => true);
TABLE summary;
RESET client_min_messages;

-- Errors.
SELECT connotation_auto_label('posts', 'body', 'label');
CALL connotation_backfill('posts', 'label', relabel => true);
CALL connotation_backfill('posts', 'label', batch_size => 0);
CALL connotation_backfill('posts', NULL);
CALL connotation_backfill(0, 'label');
BEGIN;
CALL connotation_backfill('posts', 'label');
ROLLBACK;
ALTER TABLE posts_b DISABLE TRIGGER USER;
SET client_min_messages = warning;
CALL connotation_backfill('posts', 'label');
RESET client_min_messages;
DROP VIEW summary;
DROP TABLE posts;

-- A long expression is stored out of line in pg_trigger, and is read again after each commit.
CREATE TABLE letters AS SELECT body, NULL::text AS label FROM pg_temp.generate_corpus(2, 3);
SELECT connotation_auto_label('letters', NULL, 'label', threshold => 0,
                              body_expression => format('replace(body, %L, %L)', string_agg(md5(i::text), ''), ''))
  FROM generate_series(1, 300) i;
CALL connotation_backfill('letters', 'label', batch_size => 1);
DROP TABLE letters;

-- The caller's privileges and row security apply. It can be called from a DO block.
CREATE ROLE regress_writer;
CREATE TABLE notes (id int, body text, "My ""label" text NOT NULL DEFAULT '');
INSERT INTO notes VALUES (1, 'x0'), (2, 'x0'), (3, 'zorble');
SELECT connotation_auto_label('notes', 'body', 'My "label', threshold => 0);
SET ROLE regress_writer;
CALL connotation_backfill('notes', 'My "label');
RESET ROLE;
GRANT SELECT, UPDATE ON notes TO regress_writer;
ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
CREATE POLICY odd ON notes USING (id % 2 = 1);
SET ROLE regress_writer;
DO $$ BEGIN CALL connotation_backfill('notes', 'My "label'); END $$;
RESET ROLE;
TABLE notes ORDER BY id;

DROP TABLE notes;
DROP ROLE regress_writer;
CALL pg_temp.drop_models();
