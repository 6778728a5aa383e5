-- graham and the three product methods, against the same formulas in plain SQL.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

CREATE TEMP TABLE training (id int, body text, label text);
CREATE TEMP TABLE tests (id int, body text);
CREATE TEMP TABLE methods (method) AS
  SELECT unnest('{graham,product,product_parity,product_split}'::text[]);

CREATE FUNCTION pg_temp.clamp_probability(p numeric) RETURNS numeric RETURN least(greatest(p, 0.01), 0.99);

-- For each word and label: the occurrences and the texts, inside the label and outside it.
CREATE TEMP VIEW counts AS
  SELECT word, l.label, count(*) FILTER (WHERE t.label = l.label)::numeric AS inside,
         count(*) FILTER (WHERE t.label <> l.label)::numeric AS outside, texts_in, texts_out
  FROM training t, string_to_table(body, ' ') word,
       (SELECT label, count(*), sum(count(*)) OVER () - count(*) FROM training GROUP BY 1)
         l (label, texts_in, texts_out)
  WHERE word <> '.' GROUP BY word, l.label, texts_in, texts_out;

CREATE TEMP VIEW graham_words AS
  SELECT id, label, p, row_number() OVER (
           PARTITION BY id, label
           ORDER BY round(abs(p - 0.5), 12) DESC, inside + outside DESC, word COLLATE "C") AS rank
  FROM (SELECT DISTINCT id, string_to_table(body, ' ') AS word FROM tests) t JOIN counts USING (word),
       least(1, inside / texts_in) a, least(1, outside / texts_out) b,
       pg_temp.clamp_probability(a / (a + b)) p
  WHERE inside + outside > 5;

CREATE TEMP VIEW words AS
  WITH sentences AS (
    SELECT id, word_index, word, word IN ('not', 'won''t') AS negator, word = 'but' AS shifter,
           count(*) FILTER (WHERE word = '.') OVER (PARTITION BY id ORDER BY word_index) AS sentence
    FROM tests, string_to_table(body, ' ') WITH ORDINALITY w (word, word_index)),
  clauses AS (
    SELECT *, count(*) FILTER (WHERE shifter) OVER (sentence ORDER BY word_index) AS clause_index,
           count(*) FILTER (WHERE negator OR shifter) OVER sentence AS flip_count
    FROM sentences WINDOW sentence AS (PARTITION BY id, sentence))
  SELECT *, count(*) FILTER (WHERE negator) OVER (PARTITION BY id, sentence, clause_index ORDER BY word_index)
              AS negators
  FROM clauses;

CREATE TEMP VIEW reference AS
  WITH word_polarities AS (
    SELECT 'product' AS method, id, word, false AS reversed FROM words UNION ALL
    SELECT 'product_parity', id, word, flip_count % 2 = 1 FROM words UNION ALL
    SELECT 'product_split', id, word, (clause_index + negators) % 2 = 1 FROM words
    WHERE NOT negator AND NOT shifter),
  products AS (
    SELECT method, id, CASE WHEN reversed THEN translate(label, '+-', '-+') ELSE label END AS label,
           exp(sum(ln(pg_temp.clamp_probability(inside / (inside + outside))::float8))) AS p
    FROM word_polarities JOIN counts USING (word) GROUP BY 1, 2, 3)
  SELECT method, id, label, p / sum(p) OVER (PARTITION BY method, id) AS probability FROM products
  UNION ALL
  SELECT 'graham', id, label, yes / (yes + no)
  FROM (SELECT id, label, exp(sum(ln(p::float8))), exp(sum(ln(1 - p::float8)))
        FROM graham_words WHERE rank <= 15 GROUP BY 1, 2) g (id, label, yes, no);

CREATE TEMP VIEW agreement AS
  SELECT method, count(*) AS probabilities,
         count(*) FILTER (WHERE abs(p.probability - r.probability) < 1e-6) AS within_a_millionth
  FROM (SELECT method, id, p.* FROM methods, tests, connotation_predict(body, method) p) p
       FULL JOIN reference r USING (method, id, label)
  GROUP BY 1 ORDER BY 1;

CREATE PROCEDURE pg_temp.set_up_models(seed int, texts int, labels text[]) LANGUAGE plpgsql AS $$
BEGIN
  CALL pg_temp.drop_models();
  TRUNCATE training, tests;
  INSERT INTO training SELECT * FROM pg_temp.generate_corpus(seed, texts, labels);
  INSERT INTO tests SELECT id, body FROM pg_temp.generate_corpus(-seed, 60, labels, 40);
  ANALYZE training, tests, methods;
  PERFORM connotation_create(method, method => method) FROM methods;
  PERFORM connotation_train(body, label, method) FROM methods, training;
END
$$;

SET jit = off;
CALL pg_temp.set_up_models(1, 30, '{+,-}');
TABLE agreement;
CALL pg_temp.set_up_models(2, 200, '{0,-,+}');
TABLE agreement;
CALL pg_temp.set_up_models(3, 500, '{+,-,0,u}');
TABLE agreement;

-- That corpus exercises the 15-word limit, the minimum count and both probability clamps.
SELECT bool_or(rank > 15) AS over_word_limit, bool_or(p = 0.01) AS low, bool_or(p = 0.99) AS high,
       EXISTS (SELECT FROM counts JOIN words USING (word) WHERE inside + outside <= 5) AS below_min_count
FROM graham_words;

-- graham predicts a label when exactly one label reaches the threshold.
SELECT least(reached, 2) AS reached,
       bool_and(connotation_classify(body, 'graham', 0.6) IS NOT DISTINCT FROM
                CASE reached WHEN 1 THEN best END) AS as_defined,
       bool_and(connotation_classify(body, 'graham', 0) IS NOT DISTINCT FROM best) AS top_prediction
FROM tests JOIN (SELECT id, count(*) FILTER (WHERE probability >= 0.6) AS reached,
                        (array_agg(label ORDER BY probability DESC))[1] AS best
                 FROM reference WHERE method = 'graham' GROUP BY id) r USING (id)
GROUP BY 1 ORDER BY 1;

-- The minimum count: a word with five occurrences is ignored, and one with six is clamped to 0.99.
SELECT connotation_create('spam', '{spam,ham}', 'graham');
SELECT connotation_train(repeat('five ', 5) || repeat('six ', 6), 'spam', 'spam'),
       connotation_train('other', 'ham', 'spam');
SELECT word, round(connotation_probability(word, 'spam', 'spam')::numeric, 6)
FROM unnest('{five,six,six six}'::text[]) word;

-- The 15-word limit: of 16 equally discriminative words, the rarest and then the last in byte order
-- is dropped.
SELECT connotation_train(repeat('a b c d e f g h ', 6), 'spam', 'spam'),
       connotation_train(repeat('i j k l m n o p ', 6), 'ham', 'spam');
\set sixteen 'p o n m l k j i h g f e d c b a'
SELECT round(connotation_probability(:'sixteen', 'spam', 'spam')::numeric, 6);
SELECT connotation_train('i j k l m n o p', 'ham', 'spam');
SELECT round(connotation_probability(:'sixteen', 'spam', 'spam')::numeric, 6);

-- The example in "A Plan for Spam" gives 0.90277. The counts are the simplest fractions that are
-- within a millionth of its probabilities, and with 20000 texts a side, p is in / (in + out).
CREATE TEMP TABLE example AS
  SELECT DISTINCT ON (n) 'w' || n AS word, round(p * whole)::int * 6 AS spam,
         round((1 - p) * whole)::int * 6 AS ham
  FROM unnest('{.99,.99,.99,.047225013,.047225013,.07347802,.08221981,.09019077,.09019077,
                .9075001,.8921298,.12454646,.8568143,.14758544,.82347786}'::float8[])
         WITH ORDINALITY t (p, n),
       generate_series(1, 3000) whole
  WHERE abs(round(p * whole) / whole - p) < 1e-6 ORDER BY n, whole;
SELECT connotation_reset('spam');
SELECT connotation_train_from($$
  SELECT string_agg(repeat(word || ' ', spam), ''), 'spam' FROM example UNION ALL
  SELECT string_agg(repeat(word || ' ', ham), ''), 'ham' FROM example UNION ALL
  SELECT 'filler', label FROM unnest('{spam,ham}'::text[]) label, generate_series(2, 20000)$$,
  'spam');
SELECT count(*), round(connotation_probability(string_agg(word, ' '), 'spam', 'spam')::numeric, 4)
FROM example;

-- Polarity flips under negation.
SELECT count(connotation_reset(method)) FROM methods;
SELECT count(connotation_train(body, label, method)) FROM methods, (VALUES
  ('The best of friends', '+'), ('Best friends help', '+'), ('Thank you', '+'),
  ('I give up', '-'), ('They betray you', '-')) t (body, label);
SELECT body, connotation_classify(body, 'product') AS product,
       connotation_classify(body, 'product_parity') AS parity,
       connotation_classify(body, 'product_split') AS split
FROM unnest(ARRAY['I don''t give up', 'The best of friends won''t betray you',
                  'I never don''t give up', 'Not now. I give up']) body;
CALL pg_temp.drop_models();
