-- Once untraining has committed, no page holds the text of a feature that has no count left.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

-- Every feature of the secret text that no other text has contains one of these.
CREATE TEMP VIEW readable AS
  SELECT ARRAY(SELECT part FROM unnest('{zqx,411}'::text[]) part
               WHERE EXISTS (SELECT FROM connotation_pages WHERE position(part::bytea IN data) > 0))
         AS parts;
\set secret '''w1 Zqxjkvian 4111111111111111 not zqxwell'''
CREATE TABLE posts AS SELECT * FROM pg_temp.generate_corpus(1, 1500);

-- Compares the counts of `model`, and of a copy imported from its export, with those of a new model
-- that is trained on `query`.
CREATE FUNCTION pg_temp.compare_with_query(model text, query text, OUT stored text, OUT exported text)
  LANGUAGE plpgsql AS $$
BEGIN
  PERFORM connotation_create('reference'), connotation_train_from(query, 'reference'),
          connotation_import(connotation_export(model), 'copy');
  stored := pg_temp.compare_models(model, 'reference');
  exported := pg_temp.compare_models('copy', 'reference');
  PERFORM connotation_drop('reference'), connotation_drop('copy');
END
$$;
\set posts '''SELECT body, label FROM posts'''

-- Untraining rewrites only the pages with the text's own features, in the same segment.
SELECT connotation_train_from(format('%s UNION ALL VALUES (%L, %L)', :posts, :secret, '+'));
TABLE readable;
CREATE TEMP TABLE old_pages AS TABLE connotation_pages;
SELECT connotation_untrain(:secret, '+');
TABLE readable;
SELECT count(*) > 50 AS is_large, count(new.data) = count(*) AS has_all_pages,
       count(*) FILTER (WHERE new.data <> old.data) BETWEEN 1 AND 20 AS has_few_changes
FROM old_pages old LEFT JOIN connotation_pages new USING (segment, last_key);
SELECT * FROM pg_temp.compare_with_query('default', :posts);

-- Training an erased text again cancels its negative counts in a merge of the small segments. The
-- tokens stay readable, although their counts are then in the redacted entries.
SELECT connotation_train(:secret, '+');
SELECT connotation_train('w2 w3 w4 w5 w6 w7 w8', '-');
SELECT connotation_train('w2 w3 w4 w5 w6 w7 w8', '-');
SELECT count(*) AS segment_count FROM connotation_segments;
SELECT token, count FROM connotation_counts WHERE token ~ '^zqx' AND kind <> 'pair' ORDER BY 1, kind;
SELECT connotation_untrain(:secret, '+');
TABLE readable;

-- A token stays while another text has it.
SELECT connotation_train(:secret, '+'), connotation_train('zqxjkvian', '-');
SELECT connotation_untrain(:secret, '+');
TABLE readable;
SELECT connotation_untrain('zqxjkvian', '-');
TABLE readable;

-- Untraining that was rolled back erases nothing, even if it was flushed.
SELECT connotation_train(:secret, '+');
BEGIN;
SELECT connotation_train('w1', '+');
SAVEPOINT s;
SELECT connotation_untrain(:secret, '+'), connotation_compact();
ROLLBACK TO s;
COMMIT;
SELECT token, count FROM connotation_counts WHERE token ~ '^411' AND kind = 'word';
SELECT connotation_reset('default');

-- Deleting or updating a row of an auto-trained table also erases it from the fitted weights.
INSERT INTO posts SELECT 0, :secret, '+' FROM generate_series(1, 4);
SELECT connotation_auto_train('posts', 'body', 'label');
SET client_min_messages = warning;
SELECT connotation_fit('SELECT body, label FROM posts WHERE id < 200');
SELECT count(DISTINCT segment) FROM connotation_pages WHERE position('zqx' IN data) > 0;
DELETE FROM posts WHERE id = 0;
TABLE readable;
INSERT INTO posts VALUES (0, :secret, '+');
UPDATE posts SET label = '-' WHERE id = 0;
TABLE readable;
UPDATE posts SET body = 'w1 removed' WHERE id = 0;
TABLE readable;
SELECT * FROM pg_temp.compare_with_query('default', :posts);

-- The weights are written before the text's counts ever are.
BEGIN;
INSERT INTO posts SELECT -1, :secret, '+' FROM generate_series(1, 4);
SELECT connotation_fit('SELECT body, label FROM posts WHERE id < 200');
TABLE readable;
DELETE FROM posts WHERE id = -1;
COMMIT;
TABLE readable;

-- TRUNCATE, of a table that is a small part of its model.
CREATE TABLE notes AS SELECT :secret AS body, '+' AS label;
SELECT connotation_create('notes'), connotation_auto_train('notes', 'body', 'label', 'notes'),
       connotation_train_from(:posts, 'notes'), connotation_compact('notes');
TABLE readable;
TRUNCATE notes;
TABLE readable;
SELECT * FROM pg_temp.compare_with_query('notes', :posts);

-- More features than a transaction lists, so that it scans the model and redacts in batches.
CREATE TEMP TABLE long_texts AS
  SELECT prefix, string_agg(prefix || n, ' ') AS body
  FROM (VALUES ('secret', 70000), ('word', 200000)) t (prefix, word_count), generate_series(1, word_count) n
  GROUP BY prefix;
SELECT connotation_create('long', method => 'product'),
       connotation_train_from($$SELECT body, '+' FROM long_texts$$, 'long');
SELECT connotation_untrain(body, '+', 'long') FROM long_texts WHERE prefix = 'secret';
SELECT count(*) AS segment_count FROM connotation_segments WHERE model = 'long';
SELECT count(*) AS readable_page_count FROM connotation_pages WHERE position('secret' IN data) > 0;

DROP TABLE posts, notes;
CALL pg_temp.drop_models();
