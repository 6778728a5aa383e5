-- connotation_suggest and connotation_find_mislabels.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

-- Three topics of 12, 8 and 4 texts, which share a word within a topic and none across.
SELECT connotation_create('topics', '{fruit,tool,boat}');
CREATE TEMP TABLE pool AS
  SELECT row_number() OVER () AS id, topic || ' ' || topic || i AS body, topic
  FROM (VALUES ('apple', 12), ('hammer', 8), ('yacht', 4)) t (topic, size), generate_series(1, size) i;
\set query 'SELECT id, body FROM pool'

-- An untrained model gets one text of each topic, whatever the order of the rows.
SELECT topic, predicted, margin, s.body = pool.body AS same_body
FROM connotation_suggest(:'query', 'topics', 3) s JOIN pool ON pool.id = s.id::bigint ORDER BY 1;
SELECT pg_temp.compare_queries(
  format($$SELECT * FROM connotation_suggest(%L, 'topics', 5)$$, :'query'),
  format($$SELECT * FROM connotation_suggest(%L, 'topics', 5)$$, :'query' || ' ORDER BY id DESC'));

-- Texts that share no word are grouped by their embeddings, the largest group first.
SELECT connotation_load_embeddings($$
  SELECT split_part(body, ' ', 2), ARRAY[topic = 'apple', topic = 'hammer', topic = 'yacht']::int[] FROM pool$$,
  'topics');
SELECT rtrim(body, '0123456789') AS topic
FROM connotation_suggest($$SELECT id, split_part(body, ' ', 2) FROM pool$$, 'topics', 3, embeddings => 'topics');
SELECT connotation_drop_embeddings('topics');

-- A trained model asks about the topic that it does not know.
SELECT count(connotation_train(body, CASE topic WHEN 'apple' THEN 'fruit' ELSE 'tool' END, 'topics'))
FROM pool WHERE topic <> 'yacht';
INSERT INTO pool SELECT 100 + i, 'yacht yacht' || 4 + i, 'yacht' FROM generate_series(1, 4) i;
SELECT split_part(body, ' ', 1) AS topic, predicted, margin FROM connotation_suggest(:'query', 'topics', 1);

-- The label and the margin agree with connotation_predict, and come from the smallest quarter of the margins.
SELECT count(connotation_train(body, label)) FROM pg_temp.generate_corpus(1, 300);
CREATE TEMP TABLE texts AS SELECT * FROM pg_temp.generate_corpus(2, 500);
CREATE TEMP TABLE margins AS
  SELECT id::text, connotation_classify(body, threshold => 0) AS top_label, p[1] - p[2] AS expected_margin,
         rank() OVER (ORDER BY p[1] - p[2] NULLS FIRST)
  FROM texts, LATERAL (SELECT ARRAY(SELECT probability FROM connotation_predict(body))) AS ranked (p);
SELECT count(*), bool_and(predicted = top_label AND abs(margin - expected_margin) < 1e-9) AS agrees,
       max(rank) <= 125 AS uncertain
FROM connotation_suggest('SELECT id, body FROM texts', n => 5) JOIN margins USING (id);

-- Rows without a word, repeated texts and texts over 1 MB are skipped. An id can be NULL.
SELECT id, body FROM connotation_suggest($$
  VALUES ('a', NULL), ('b', ' ?! '), ('c', 'twice'), ('d', 'twice'), (NULL, 'no id'), ('e', repeat('long ', 300000))$$)
ORDER BY 1;
SELECT count(*) FROM connotation_suggest('SELECT id, body FROM texts WHERE false');
SELECT count(*) FROM connotation_suggest(:'query', n => 0);

-- The sample covers a table that is larger than it, however that is sorted.
SET client_min_messages = warning;
SELECT split_part(body, ' ', 1) AS topic FROM connotation_suggest($$
  SELECT i, CASE WHEN i <= 20000 THEN 'early w' ELSE 'late w' END || i FROM generate_series(1, 40000) i$$,
  'topics', 2)
ORDER BY 1;

SELECT * FROM connotation_suggest(:'query', n => -1);
SELECT * FROM connotation_suggest(:'query', n => 1001);
SELECT * FROM connotation_suggest(:'query', 'missing');
SELECT * FROM connotation_suggest(:'query', embeddings => 'missing');
SELECT * FROM connotation_suggest('SELECT body FROM pool');
SELECT * FROM connotation_suggest('SELECT body, id FROM pool');

-- Rows 7 and 8 have the wrong label. Row 0 has a label that no other fold can predict.
CREATE TEMP TABLE labelled AS
  SELECT id, CASE id % 2 WHEN 0 THEN 'ripe apple w' ELSE 'steel hammer w' END || id AS body,
         CASE WHEN id = 0 THEN 'boat' WHEN (id % 2 = 0) <> (id IN (7, 8)) THEN 'fruit' ELSE ' Tool' END AS label
  FROM generate_series(0, 100) id
  UNION ALL VALUES (101, NULL, 'tool'), (102, 'ripe apple', NULL), (103, 'ripe apple', '');
\set query 'TABLE labelled'
SELECT fit, id, body, label, predicted, probability > 0.5 AND abs(probability + label_probability - 1) < 0.2 AS plausible
FROM unnest('{NULL,false}'::boolean[]) fit, connotation_find_mislabels(:'query', 'topics', fit => fit)
ORDER BY 1, 2;

-- The rows are those that cross-validation gets wrong, in ascending order of their label's probability.
SELECT connotation_create('graham', method => 'graham');
SELECT count(*) = (SELECT round(texts * (1 - accuracy))
                   FROM connotation_cross_validate('SELECT body, label FROM texts', fit => true)) AS same_count,
       array_agg(label_probability) = array_agg(label_probability ORDER BY label_probability) AS ordered
FROM connotation_find_mislabels('TABLE texts');
SELECT count(*) > 0 AS works_unfitted FROM connotation_find_mislabels('TABLE texts', 'graham');
SELECT count(*) FROM connotation_find_mislabels('TABLE texts LIMIT 0');

SELECT * FROM connotation_find_mislabels('TABLE texts', 'graham', fit => true);
SELECT * FROM connotation_find_mislabels('TABLE texts', folds => 1);
SELECT * FROM connotation_find_mislabels('SELECT body, label FROM texts');
SELECT * FROM connotation_find_mislabels(:'query');
CALL pg_temp.drop_models();
