-- connotation_auto_label labels rows, and never overwrites a label that the user supplied.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

SELECT count(connotation_train(body, label))
FROM (VALUES ('superb', '+'), ('awful', '-')) v (body, label), generate_series(1, 20);
CREATE TEMP TABLE posts (id int PRIMARY KEY, body text, label text, p float8, note text);

-- Shows whether each probability is the model's, because its value depends on the method.
CREATE TEMP VIEW labelled_posts AS
  SELECT id, body, label,
         CASE WHEN p = (SELECT max(probability) FROM connotation_predict(body)) THEN 'the model''s'
              ELSE p::text END AS p
  FROM posts ORDER BY id;

-- INSERT and COPY. Existing rows are untouched, a supplied label is kept, and a blank is no label.
INSERT INTO posts VALUES (1, 'superb');
SELECT connotation_auto_label('posts', 'body', 'label', probability_column => 'p');
TABLE connotation_triggers;
INSERT INTO posts VALUES (2, 'superb', NULL, NULL), (3, 'Awful!', NULL, 0.25), (4, 'zorble', NULL, 0.25),
  (5, NULL, NULL, NULL), (6, 'superb', '-', NULL), (7, 'superb', 'anything', 0.25), (8, 'awful', ' ', NULL);
COPY posts (id, body, label) FROM stdin;
9	superb	\N
10	superb	u
11	awful	
\.
TABLE labelled_posts;

-- UPDATE. Each row starts as the model's "+", except the last three.
TRUNCATE posts;
INSERT INTO posts SELECT id, 'superb' FROM generate_series(1, 10) id;
INSERT INTO posts VALUES (11, 'superb', '0'), (12, 'zorble', NULL), (13, 'superb', 'Positive');
UPDATE posts SET body = 'awful' WHERE id = 1;                          -- relabelled
UPDATE posts SET body = 'zorble' WHERE id = 2;                         -- now abstains
UPDATE posts SET body = NULL WHERE id = 3;
UPDATE posts SET body = body, label = label, note = 'x' WHERE id = 4;  -- nothing changed
UPDATE posts SET label = '0' WHERE id = 5;                             -- a correction
UPDATE posts SET label = '0', p = 0.25 WHERE id = 6;
UPDATE posts SET body = 'awful', label = '+' WHERE id = 7;             -- relabelled: SET does not matter
UPDATE posts SET body = 'awful', label = 'u' WHERE id = 8;
UPDATE posts SET body = 'awful', label = NULL WHERE id = 9;            -- requests a prediction
UPDATE posts SET label = NULL WHERE id = 10;                           -- so does this
UPDATE posts SET body = 'awful' WHERE id >= 11;                        -- supplied labels are kept
TABLE labelled_posts;

-- One UPDATE can store the model's prediction with its probability.
UPDATE posts SET label = connotation_classify(body),
                 p = (SELECT max(probability) FROM connotation_predict(body))
WHERE id = 8;
SELECT * FROM labelled_posts WHERE id = 8;

-- An ORM writes back the prediction that it read before it changed the text. That is not a supplied
-- label, however often it happens. A correction is, and stays one.
INSERT INTO posts VALUES (20, 'superb') RETURNING p AS old_p \gset
UPDATE posts SET body = 'awful awful', label = '+', p = :old_p WHERE id = 20;
UPDATE posts SET body = 'awful awful', label = '+', p = :old_p WHERE id = 20;
SELECT * FROM labelled_posts WHERE id = 20;
UPDATE posts SET body = 'so awful', label = '+', p = :old_p WHERE id = 20;
UPDATE posts SET body = 'so awful', label = '+', p = :old_p WHERE id = 20;
SELECT * FROM labelled_posts WHERE id = 20;
UPDATE posts SET body = 'so awful', label = '0', p = :old_p WHERE id = 20;
UPDATE posts SET body = 'so awful', label = '0', p = :old_p WHERE id = 20;
SELECT * FROM labelled_posts WHERE id = 20;

-- A probability of 1 marks a correction, even if it equals the replaced prediction.
CREATE TABLE rounded (body text, label text, p numeric(1));
SELECT connotation_auto_label('rounded', 'body', 'label', probability_column => 'p');
INSERT INTO rounded VALUES ('superb') RETURNING label, p;
UPDATE rounded SET body = 'zorble' RETURNING label, p;
UPDATE rounded SET label = '+', p = 1 RETURNING label, p;
DROP TABLE rounded;

-- An inserted label keeps its probability only if it can be a copied prediction, as in the last two.
INSERT INTO posts VALUES (21, 'superb', '0', 0.9), (22, 'zorble', '0', 0.9), (23, 'superb', '+', 1),
  (24, 'superb', '+', :old_p), (25, 'superb', '+', 0.9);
UPDATE posts SET body = 'awful' WHERE id > 20 RETURNING id, label;

-- An UPDATE that sets neither the text nor the label leaves an unlabelled row alone.
ALTER TABLE posts DISABLE TRIGGER USER;
INSERT INTO posts VALUES (14, 'superb');
ALTER TABLE posts ENABLE TRIGGER USER;
UPDATE posts SET note = 'x' WHERE id = 14 RETURNING label;
UPDATE posts SET body = body WHERE id = 14 RETURNING label;

-- ON CONFLICT. Odd rows have the model's "+", and even rows a supplied "0". The prediction in
-- "excluded" is never taken for a supplied label.
TRUNCATE posts;
INSERT INTO posts SELECT id, 'superb', CASE id % 2 WHEN 0 THEN '0' END FROM generate_series(1, 12) id;
INSERT INTO posts VALUES (1, 'awful'), (13, 'awful'), (2, 'awful')
  ON CONFLICT (id) DO UPDATE SET body = excluded.body;
INSERT INTO posts VALUES (3, 'awful'), (4, 'awful')
  ON CONFLICT (id) DO UPDATE SET (body, label, p) = (excluded.body, excluded.label, excluded.p);
INSERT INTO posts AS t VALUES (5, 'awful'), (6, 'awful')
  ON CONFLICT (id) DO UPDATE SET label = coalesce(excluded.label, t.label);
INSERT INTO posts VALUES (7, 'zorble'), (8, 'zorble')
  ON CONFLICT (id) DO UPDATE SET (body, label, p) = (excluded.body, excluded.label, excluded.p);
INSERT INTO posts VALUES (14, 'awful', NULL), (9, 'awful', '-'), (10, 'awful', '-')
  ON CONFLICT (id) DO UPDATE SET (body, label, p) = (excluded.body, excluded.label, excluded.p);
INSERT INTO posts VALUES (11, 'awful'), (12, 'awful') ON CONFLICT (id) DO UPDATE SET label = 'u';
TABLE labelled_posts;

-- In a MERGE, a label is supplied even if the previous row got the same one from the model.
CREATE TEMP TABLE parted_posts (LIKE posts INCLUDING ALL) PARTITION BY RANGE (id);
CREATE TEMP TABLE parted_posts_all PARTITION OF parted_posts DEFAULT;
SELECT connotation_auto_label('parted_posts', 'body', 'label', probability_column => 'p');
CREATE FUNCTION pg_temp.merge_and_upsert(target regclass) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format($sql$
    TRUNCATE %1$s;
    INSERT INTO %1$s VALUES (2, 'superb', '0'), (4, 'superb', '0');
    MERGE INTO %1$s t USING generate_series(1, 2) s (id) ON t.id = s.id
      WHEN MATCHED THEN UPDATE SET body = 'awful', label = '-'
      WHEN NOT MATCHED THEN INSERT VALUES (s.id, 'awful');
    INSERT INTO %1$s VALUES (3, 'awful'), (4, 'awful')
      ON CONFLICT (id) DO UPDATE SET label = excluded.label$sql$, target);
  RETURN QUERY EXECUTE format('SELECT (id, label, p IS NOT NULL)::text FROM %s ORDER BY id', target);
END
$$;
SELECT pg_temp.merge_and_upsert('posts') AS plain, pg_temp.merge_and_upsert('parted_posts') AS partitioned;
DROP TABLE parted_posts;

-- Without a probability column, a label is the model's if it is the prediction for the old text.
SELECT connotation_auto_label('posts', 'body', 'label');
TRUNCATE posts;
INSERT INTO posts VALUES (1, 'superb', NULL), (2, 'superb', 'Positive'), (3, 'superb', '0');
UPDATE posts SET body = 'awful', label = label RETURNING id, label;

-- With overwrite, the model replaces whatever a statement supplies.
SELECT connotation_auto_label('posts', 'body', 'label', probability_column => 'p', overwrite => true);
TRUNCATE posts;
INSERT INTO posts VALUES (1, 'superb', '-', 0.25), (2, 'zorble', '-', 0.25), (3, 'superb', NULL, NULL),
  (4, 'superb', NULL, NULL), (5, 'superb', NULL, NULL);
UPDATE posts SET label = '0' WHERE id = 3;
UPDATE posts SET p = 0.25 WHERE id = 4;
UPDATE posts SET body = 'awful', label = 'u' WHERE id = 5;
TABLE labelled_posts;

-- Neither a text that is too long nor a missing model fails a write. Each warns once per statement.
SELECT connotation_auto_label('posts', 'body', 'label', probability_column => 'p');
INSERT INTO posts SELECT id, repeat('superb  ', 8 * 1024 * 1024 + 1) FROM generate_series(6, 6) id RETURNING id, label, p;
CREATE TEMP TABLE restored (body text, label text NOT NULL);
CREATE TRIGGER label BEFORE INSERT OR UPDATE ON restored
  FOR EACH ROW EXECUTE FUNCTION connotation_label_row(body, label, 'missing');
INSERT INTO restored VALUES ('superb'), ('awful') RETURNING body, quote_literal(label);
SELECT status FROM connotation_triggers WHERE relation = 'restored'::regclass;
DROP TABLE restored;

-- Nor does a model that cannot be read.
BEGIN;
SELECT connotation_create('broken');
SELECT connotation_auto_label('posts', 'body', 'label', 'broken');
UPDATE connotation_settings SET method = 'unknown' WHERE model = 'broken';
INSERT INTO posts VALUES (7, 'superb'), (8, 'awful') RETURNING label;
SELECT status FROM connotation_triggers;
ROLLBACK;

-- A repeated call replaces the settings. A row below the threshold still gets its probability.
SELECT connotation_create('mixed');
SELECT count(connotation_train(body, label, 'mixed')) FROM pg_temp.generate_corpus(1, 200);
SELECT connotation_auto_label('posts', 'body', 'label', 'mixed', 0.8, 'p');
SELECT connotation_auto_label('posts', 'body', 'label', 'mixed', 0.8, 'p');
TABLE connotation_triggers;
SELECT tgname FROM pg_trigger WHERE tgrelid = 'posts'::regclass;
TRUNCATE posts;
INSERT INTO posts SELECT id, body FROM pg_temp.generate_corpus(2, 200);
SELECT pg_temp.compare_queries('SELECT id, label, p FROM posts',
                               $$SELECT id, connotation_classify(body, 'mixed', 0.8),
                                        (SELECT max(probability) FROM connotation_predict(body, 'mixed'))
                                 FROM posts$$),
       count(label) > 0 AS some_labelled, count(p) > count(label) AS some_abstained
FROM posts;

-- A trigger without a threshold uses the model's current threshold.
SELECT connotation_auto_label('posts', 'body', 'label', 'mixed');
SELECT connotation_alter('mixed', threshold => 0.4);
TRUNCATE posts;
INSERT INTO posts SELECT id, body FROM pg_temp.generate_corpus(2, 200);
SELECT pg_temp.compare_queries('SELECT id, label FROM posts',
                               $$SELECT id, connotation_classify(body, 'mixed', 0.4) FROM posts$$);

-- A table can have two label columns. An untrained model warns once per statement.
SELECT connotation_create('topics', '{food,travel}');
SELECT connotation_auto_label('posts', 'body', 'label');
SELECT connotation_auto_label('posts', 'body', 'note', 'topics');
TRUNCATE posts;
INSERT INTO posts VALUES (1, 'superb soup'), (2, 'awful train') RETURNING body, label, note;
BEGIN;
SELECT count(connotation_train(body, label, 'topics'))
FROM (VALUES ('soup', 'food'), ('train', 'travel')) v (body, label), generate_series(1, 20);
INSERT INTO posts VALUES (3, 'superb soup'), (4, 'awful train') RETURNING body, label, note;
COMMIT;

-- A model in use cannot be dropped.
CREATE TEMP TABLE others (LIKE posts);
SELECT connotation_auto_label('others', 'body', 'note', 'topics');
SELECT connotation_drop('topics');
DROP TABLE others;
SELECT connotation_detach('posts', 'note');
SELECT connotation_detach('posts', 'note');
SELECT connotation_drop('topics');
INSERT INTO posts VALUES (5, 'superb soup') RETURNING body, label, note;
SELECT connotation_detach('posts');
INSERT INTO posts VALUES (6, 'superb soup') RETURNING body, label, note;
TABLE connotation_triggers;

-- Invalid arguments.
SELECT connotation_auto_label('posts', 'body', 'label', 'missing');
SELECT connotation_auto_label('posts', 'body', 'label', threshold => 70);
SELECT connotation_auto_label('posts', NULL, 'label');
SELECT connotation_auto_label('posts', 'body');
SELECT connotation_auto_label('posts', 'body', 'label', probability_column => '');
SELECT connotation_auto_label(NULL, 'body', 'label');
SELECT connotation_auto_label('labelled_posts', 'body', 'label');

-- A PL/pgSQL trigger gives the same labels.
CREATE FUNCTION pg_temp.set_label() RETURNS trigger LANGUAGE plpgsql
  AS $$ BEGIN NEW.label := connotation_classify(NEW.body); RETURN NEW; END $$;
CREATE TRIGGER label BEFORE INSERT ON posts FOR EACH ROW EXECUTE FUNCTION pg_temp.set_label();
INSERT INTO posts VALUES (7, 'superb'), (8, 'awful'), (9, 'zorble') RETURNING body, label;

-- Existing and later partitions, with any column order.
CREATE TEMP TABLE partitioned (id int, body text, label text) PARTITION BY LIST (id);
CREATE TEMP TABLE part1 PARTITION OF partitioned FOR VALUES IN (1);
SELECT connotation_auto_label('partitioned', 'body', 'label');
SELECT connotation_auto_label('partitioned', 'body', 'label', threshold => 0.6);
CREATE TEMP TABLE part2 (label text, id int, body text);
ALTER TABLE partitioned ATTACH PARTITION part2 FOR VALUES IN (2);
INSERT INTO partitioned VALUES (1, 'superb'), (2, 'awful') RETURNING *;
UPDATE partitioned SET body = 'superb' WHERE id = 2 RETURNING *;
UPDATE partitioned SET body = 'awful', label = '+' WHERE id = 2 RETURNING *;
UPDATE partitioned SET id = 2, body = 'awful' WHERE id = 1 RETURNING *;
TABLE connotation_triggers;
SELECT connotation_auto_label('part1', 'body', 'label');
SELECT connotation_detach('part1');
SELECT connotation_detach('partitioned');
SELECT connotation_auto_label('part1', 'body', 'label');
SELECT connotation_auto_label('partitioned', 'body', 'label');

-- A prediction that the model no longer gives stays one when its row moves.
SELECT connotation_detach('part1');
BEGIN;
ALTER TABLE partitioned ADD p float8;
INSERT INTO partitioned VALUES (1, 'superb', '-', 0.75);
SELECT connotation_auto_label('partitioned', 'body', 'label', probability_column => 'p');
UPDATE partitioned SET id = 2 WHERE id = 1 RETURNING *;
ROLLBACK;

-- A child table does not inherit the trigger.
CREATE TEMP TABLE child () INHERITS (posts);
SELECT connotation_auto_label('posts', 'body', 'label');
SELECT status FROM connotation_triggers WHERE relation = 'posts'::regclass;
DROP TABLE child;
SELECT connotation_detach('posts');

-- A trigger cannot choose the partition.
CREATE TEMP TABLE part3 PARTITION OF partitioned FOR VALUES IN (3) PARTITION BY LIST (label);
CREATE TEMP TABLE part3_rest PARTITION OF part3 DEFAULT;
SELECT connotation_auto_label('partitioned', 'body', 'label');
SELECT connotation_auto_label('part3_rest', 'body', 'label');

DROP TABLE partitioned;
CALL pg_temp.drop_models();
