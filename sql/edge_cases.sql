-- Defects reported against other classifiers. Those that need a second connection or another
-- database are in test/specs and test/t, and cancellation is in limits.sql.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

CREATE TEMP TABLE methods (model) AS
  SELECT unnest('{bayes,graham,product,product_parity,product_split}'::text[]);
SELECT count(connotation_create(model, method => model)) FROM methods;

-- An empty class: only one label is trained.
SELECT count(connotation_train('a superb film', '+', model)) FROM methods, generate_series(1, 10);
SELECT model, count(connotation_classify('superb', model, 0))
FROM methods, generate_series(1, 3) GROUP BY 1 ORDER BY 1;
SELECT count(connotation_train('a dreadful film', '-', model)) FROM methods, generate_series(1, 10);

-- Underflow.
SELECT model, connotation_classify(body, model, 0),
       (SELECT bool_and(probability BETWEEN 0 AND 1) FROM connotation_predict(body, model)) AS finite
FROM methods, concat(repeat('superb ', 5000), repeat('dreadful ', 2000)) body
WHERE model LIKE 'product%';
-- bayes and graham count a word once per text, so they need as many distinct words.
SELECT string_agg('p' || n, ' ') AS positive_text,
       string_agg('n' || n, ' ') FILTER (WHERE n <= 2000) AS negative_text
FROM generate_series(1, 5000) n \gset
BEGIN;
SELECT count(connotation_train(:'positive_text', '+', model)
             + connotation_train(:'negative_text', '-', model))
FROM methods, generate_series(1, 6);
SELECT model, count(*), bool_and(probability BETWEEN 0 AND 1) AS finite
FROM methods, connotation_predict(:'positive_text' || ' ' || :'negative_text', model) GROUP BY 1 ORDER BY 1;
ROLLBACK;

-- A label predicted without any known word, and one unknown word that dominates the score.
SELECT model, connotation_classify('', model, 0) AS empty,
       connotation_classify('...', model, 0) AS dots,
       connotation_classify('zorble quux', model, 0) AS unseen,
       connotation_classify('superb', model) AS known,
       connotation_classify('superb zorble', model) AS mixed
FROM methods;

-- A probability above 1.
SELECT count(connotation_train('superb', '+', model)) FROM methods, generate_series(1, 10000);
SELECT model, bool_and(probability BETWEEN 0 AND 1) AS in_range,
       abs(sum(probability) - 1) < 1e-12 OR model = 'graham' AS sum_to_one
FROM methods, connotation_predict('superb superb', model) GROUP BY 1 ORDER BY 1;

-- A bias towards the smallest class.
SELECT count(connotation_reset(model)) FROM methods;
SELECT count(connotation_train('a lovely day number ' || n, '+', model))
FROM methods, generate_series(1, 50) n;
SELECT count(connotation_train('horrid', '-', model)) FROM methods;
SELECT model, connotation_classify('lovely zork blip', model) FROM methods;

-- An empty text changes the counts, and untraining does not invert training.
SELECT connotation_export('bayes') AS before \gset
SELECT connotation_train('...', '+', 'bayes');
SELECT connotation_export('bayes') = :'before' AS unchanged;
SELECT connotation_train('a lovely surprise', '-', 'bayes');
SELECT connotation_untrain('a lovely surprise', '-', 'bayes');
SELECT connotation_export('bayes') = :'before' AS unchanged;
SELECT connotation_untrain('a lovely surprise', '-', 'bayes');

-- A curly apostrophe hides negation, and adjacent emoji are missed.
SELECT connotation_tokens('didn’t') = connotation_tokens('didn''t') AS same,
       connotation_classify('didn’t lovely', 'product_split') AS negated,
       connotation_tokens('late😡😡') = '{late,😡,😡}' AS emoji;

-- Negation flips an emoticon. Tokens after the full stop must be counted as not negated.
SELECT connotation_train('not here. awful :(', '-'), connotation_train('awful :(', '+');
SELECT token, pg_temp.compare_queries(format(lookup, token, '-'), format(lookup, token, '+'))
FROM unnest('{awful,:(}'::text[]) token,
     concat('SELECT kind, count FROM connotation_lookup(%L) WHERE label = %L') lookup;
SELECT count(connotation_train(':(', '-', model)) FROM methods;
SELECT model, connotation_classify('not here. horrid :(', model)
FROM methods WHERE model LIKE 'product\_%';

-- The Turkish I.
SELECT connotation_create('turkish', locale => 'tr');
SELECT connotation_tokens('KIRIK İYİ', 'turkish');

-- No spaces between words.
SELECT connotation_reset('default');
SELECT count(connotation_train(body, label))
FROM (VALUES ('服务很好', '+'), ('服务很差', '-')) t (body, label);
SELECT connotation_classify('质量很差', threshold => 0);

-- A huge word overflows an index.
SELECT string_agg(chr(97 + (26 * pg_temp.seeded_random(n))::int % 26), '') AS word
FROM generate_series(1, 20000) n \gset
SELECT connotation_train(:'word', '+');
SELECT connotation_classify(:'word', threshold => 0);
CALL pg_temp.drop_models();
