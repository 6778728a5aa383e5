-- Labels, probabilities and thresholds.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

-- An untrained model warns once per statement.
SELECT count(connotation_classify('text ' || n)) FROM generate_series(1, 5) n;

-- One example for each label is enough, with two labels and with four.
SELECT connotation_train('Fast delivery, I love it', '+'),
       connotation_train('Broken on arrival, awful', '-');
SELECT body, connotation_classify(body)
FROM unnest(ARRAY['I love it', 'love the fast delivery', 'awful, broken', 'Broken on arrival']) body;
SELECT label FROM connotation_predict('I love it');
SELECT connotation_probability('I love it', 'u') AS untrained_label;
SELECT connotation_train('The meeting is at noon on Monday', '0'),
       connotation_train('Click here to win free money', 'u');
SELECT body, connotation_classify(body)
FROM unnest(ARRAY['Fast delivery, love it', 'awful, broken on arrival', 'the meeting is on Monday',
                  'click here, win money']) body;

-- Texts without a known word, and NULL, blank or unknown labels.
SELECT body, connotation_classify(body, threshold => 0), connotation_probability(body, '+'),
       (SELECT count(*) FROM connotation_predict(body)) AS predictions
FROM unnest(ARRAY[NULL, '', 'zorble']) body;
SELECT connotation_probability('love', NULL), connotation_probability('love', ' ');
SELECT connotation_probability('love', ' Positive') = connotation_probability('love', '+') AS same;
SELECT connotation_probability('love', 'happy');
SELECT connotation_probability('+', 'I love it');

-- A tie has probabilities but no label.
SELECT count(connotation_create(method, '{+,-}', method))
FROM unnest('{bayes,graham,product,product_parity,product_split}'::text[]) method;
SELECT count(connotation_train(body, label, model))
FROM connotation_models, (VALUES ('good food', '+'), ('poor food', '-')) t (body, label),
     generate_series(1, 6)
WHERE model <> 'default';
SELECT model, connotation_classify('food', model, 0),
       round(connotation_probability('food', '+', model)::numeric, 6)
FROM connotation_models WHERE model <> 'default' ORDER BY model;

-- The three functions agree at every threshold.
SELECT connotation_create('m', '{+,-,0}', threshold => 0.5);
SELECT count(connotation_train(body, label, 'm')) FROM pg_temp.generate_corpus(1, 300);
CREATE TEMP TABLE texts AS SELECT * FROM pg_temp.generate_corpus(2, 200);
CREATE TEMP VIEW predicted AS
  SELECT id, body, p.* FROM texts, connotation_predict(body, 'm') WITH ORDINALITY p;
SELECT bool_and(probability = connotation_probability(body, label, 'm')) AS same FROM predicted;
SELECT bool_and(abs(total - 1) < 1e-12) AS sum_to_one, bool_and(listed = sorted) AS most_probable_first
FROM (SELECT sum(probability), array_agg(probability ORDER BY ordinality),
             array_agg(probability ORDER BY probability DESC)
      FROM predicted GROUP BY id) t (total, listed, sorted);
SELECT threshold, bool_and(connotation_classify(body, 'm', threshold) IS NOT DISTINCT FROM
                           CASE WHEN probability >= coalesce(threshold, 0.5) THEN label END) AS same
FROM predicted, unnest('{NULL,0,0.4,0.7,0.9,1}'::float8[]) threshold
WHERE ordinality = 1 GROUP BY 1 ORDER BY 1;
SELECT bool_and(connotation_classify(body, 'm', probability) IS NOT DISTINCT FROM label) AS inclusive
FROM predicted WHERE ordinality = 1;

-- The cache size does not change predictions.
CREATE TEMP TABLE with_default_cache AS TABLE predicted;
SET connotation.shared_cache_size = 0;
SET connotation.cache_size = '64kB';
SELECT pg_temp.compare_queries('TABLE with_default_cache', 'TABLE predicted');
RESET connotation.cache_size;
RESET connotation.shared_cache_size;

-- A PL/pgSQL statement sees the training of earlier statements in its block.
DO $$
BEGIN
  FOR step IN 1..2 LOOP
    RAISE NOTICE 'zorble is %', connotation_classify('zorble', 'product');
    PERFORM connotation_train('zorble', '-', 'product');
  END LOOP;
END
$$;

SELECT connotation_classify('text', 'missing');
SELECT connotation_classify('m', 'I love it');
SELECT connotation_classify(NULL, 'missing');
SELECT connotation_classify('text', NULL);
CALL pg_temp.drop_models();
