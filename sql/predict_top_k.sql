-- connotation_predict with top_k returns the first rows of the full result.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

SELECT count(connotation_create(method, method => method)) FROM unnest('{bayes,product,graham}'::text[]) method;
SELECT count(connotation_train(body, label, model))
FROM pg_temp.generate_corpus(1, 100, '{+,-,0,u}'), unnest('{default,bayes,product,graham}'::text[]) model;
CREATE TEMP TABLE texts AS SELECT * FROM pg_temp.generate_corpus(2, 30);

-- The models alternate at one call site.
SELECT top_k, pg_temp.compare_queries(
  format($$SELECT id, model, p.* FROM texts, unnest('{bayes,product,graham}'::text[]) model,
             connotation_predict(body, model, %s) WITH ORDINALITY p$$, top_k),
  format($$SELECT id, model, p.label, connotation_probability(body, p.label, model), ordinality
           FROM texts, unnest('{bayes,product,graham}'::text[]) model,
             connotation_predict(body, model) WITH ORDINALITY p WHERE ordinality <= %s$$, top_k))
FROM unnest('{0,1,2,4,2147483647}'::int[]) top_k;

SELECT count(*) FROM connotation_predict('w1', top_k => 2);
SELECT count(*) FROM connotation_predict('w1', 'bayes', top_k => NULL);
SELECT count(*) FROM connotation_predict('w1', 'bayes');
SELECT count(*) FROM connotation_predict(NULL, top_k => 1);
SELECT count(*) FROM (SELECT connotation_predict(body, top_k => 1) FROM texts) s;
SELECT * FROM connotation_predict('w1', top_k => -1);

CALL pg_temp.drop_models();
