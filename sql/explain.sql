-- Contributions sum to the scores, and connotation_top_tokens finds the discriminative words.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

CREATE TEMP TABLE methods (model) AS
  SELECT unnest('{bayes,graham,product,product_parity,product_split}'::text[]);
CREATE TEMP TABLE training AS SELECT * FROM pg_temp.generate_corpus(1, 300);
CREATE TEMP TABLE tests AS SELECT * FROM pg_temp.generate_corpus(2, 40, max_words => 40);
SELECT count(connotation_create(model, method => model)) FROM methods;
SELECT count(connotation_train(body, label, model)) FROM methods, training;
SELECT connotation_create('fitted');
SELECT connotation_fit('SELECT body, label FROM training', 'fitted');
INSERT INTO methods VALUES ('fitted');

CREATE TEMP TABLE contributions AS
  SELECT model, id, body, e.*
  FROM methods, tests, connotation_explain(body, model) WITH ORDINALITY e;

-- graham's scores are log-odds. The others' go through softmax.
SELECT model, count(*) AS scores,
       bool_and(abs(connotation_probability(body, label, model)
                    - odds / CASE model WHEN 'graham' THEN 1 + odds ELSE total END) < 1e-6) AS sums_match
FROM (SELECT model, body, label, exp(sum(weight)) AS odds,
             sum(exp(sum(weight))) OVER (PARTITION BY model, id) AS total
      FROM contributions GROUP BY model, id, body, label) s
GROUP BY 1 ORDER BY 1;

-- Rows are sorted by absolute weight, bars are proportional, and each trained label has one prior.
SELECT bool_and(abs(weight) <= previous + 1e-6) AS sorted,
       bool_and(bar ~ CASE WHEN weight < 0 THEN '^-*$' ELSE '^\+*$' END) AS signed,
       bool_and(abs(length(bar) - 20 * abs(weight) / max_weight) <= 0.501) AS to_scale,
       bool_and((token IS NULL) = (kind = 'prior')) AS prior_has_no_token,
       count(*) FILTER (WHERE kind = 'prior') = 3 * count(DISTINCT (model, id)) AS priors
FROM (SELECT *, lag(abs(weight)) OVER w AS previous, first_value(abs(weight)) OVER w AS max_weight
      FROM contributions WINDOW w AS (PARTITION BY model, id ORDER BY ordinality)) p;

SELECT count(*) FROM methods, unnest(ARRAY[NULL, '', 'zorble']) body,
                     connotation_explain(body, model);

-- "good" has p = 3/4 for +, so it weighs ln(2 * 3/4) for + and ln(2 * 1/4) for -.
SELECT connotation_create('small', '{+,-}', 'product_split');
SELECT connotation_train('good good good fine food', '+', 'small'),
       connotation_train('good bad food', '-', 'small');
SELECT token, kind, label, round(weight::numeric, 4) AS weight, bar
FROM connotation_explain('Good, good food. Not good', 'small');

SELECT token, kind, count, round(weight::numeric, 4) AS weight, bar
FROM connotation_top_tokens('positive', 'small');
SELECT n, (SELECT count(*) FROM connotation_top_tokens('+', 'small', n))
FROM unnest('{0,1,2147483647}'::int[]) n;

-- A label's top tokens, excluding those whose count is too low for the label's number of texts.
SELECT pg_temp.compare_queries(
  $$SELECT ordinality, token, count FROM connotation_top_tokens('-', 'product', 10) WITH ORDINALITY$$,
  $$SELECT row_number() OVER (ORDER BY least(count / total, 0.99) DESC, count DESC, token COLLATE "C"),
           token, count
    FROM (SELECT *, sum(count) OVER (PARTITION BY token) AS total FROM connotation_counts
          WHERE model = 'product') c
    WHERE label = '-' AND count >= (SELECT floor(sqrt(count(*)) / 4) FROM training WHERE label = '-')
    ORDER BY 1 LIMIT 10$$);

-- With every method, top tokens have their stored counts, are sorted by weight, and include the
-- words that occur only under that label.
SELECT model, count(*), bool_and(t.count = c.count) AS counted,
       array_agg(weight ORDER BY ordinality) = array_agg(weight ORDER BY weight DESC) AS sorted,
       bool_or(token = 'x0') AS has_own_word, bool_or(token = 'x1') AS has_others_word
FROM methods CROSS JOIN connotation_top_tokens('+', model) WITH ORDINALITY t
     JOIN connotation_counts c USING (model, token, kind)
WHERE c.label = '+' GROUP BY 1 ORDER BY 1;

SELECT count(*) AS untrained_label FROM connotation_top_tokens('u', 'bayes');
SELECT count(*) AS untrained_model FROM connotation_top_tokens('+');
SELECT * FROM connotation_top_tokens('small');
SELECT * FROM connotation_top_tokens('small', '+');
SELECT * FROM connotation_top_tokens('maybe', 'small');
SELECT * FROM connotation_top_tokens(NULL);
SELECT * FROM connotation_top_tokens('+', n => -1);
CALL pg_temp.drop_models();
