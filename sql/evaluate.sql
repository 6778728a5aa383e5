-- The evaluation functions, against the same metrics computed in SQL.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

SELECT count(connotation_train(body, label)) FROM pg_temp.generate_corpus(1, 300);

-- One label that the model was never trained on, texts without a prediction, and rows to skip.
CREATE TEMP TABLE tests AS
  SELECT body, label FROM pg_temp.generate_corpus(2, 300, '{+,-,0,u}') UNION ALL
  VALUES ('zorble', '+'), ('', '-'), (NULL, '+'), ('w1', NULL), ('w1', ' ');
\set query 'SELECT body, label FROM tests'

CREATE TEMP TABLE predictions AS
  SELECT label AS actual, prediction, connotation_probability(body, prediction) AS probability
  FROM tests, connotation_classify(body, threshold => 0) prediction
  WHERE body IS NOT NULL AND trim(label) <> '';

CREATE TEMP VIEW report AS
  SELECT label, texts, p AS precision, r AS recall, coalesce(2 * p * r / nullif(p + r, 0), 0) AS f1
  FROM (SELECT label, count(*) FILTER (WHERE actual = label) AS texts,
               coalesce(avg((actual = label)::int) FILTER (WHERE prediction = label), 0) AS p,
               coalesce(avg(((prediction = label) IS TRUE)::int) FILTER (WHERE actual = label), 0) AS r
        FROM predictions, (SELECT actual FROM predictions UNION SELECT prediction FROM predictions) l (label)
        WHERE label IS NOT NULL GROUP BY 1) s;

CREATE FUNCTION pg_temp.compute_metrics(threshold float8)
  RETURNS TABLE (texts bigint, accuracy float8, macro_f1 float8, coverage float8,
                 "precision" float8, calibration_error float8) LANGUAGE sql AS $$
  SELECT count(*), avg(((prediction = actual) IS TRUE)::int), (SELECT avg(f1) FROM report),
         avg(((probability >= threshold) IS TRUE)::int),
         avg((prediction = actual)::int) FILTER (WHERE probability >= threshold),
         (SELECT sum(n * bin_error) / sum(n)
          FROM (SELECT count(*), abs(avg(probability) - avg((prediction = actual)::int)) FROM predictions
                WHERE prediction IS NOT NULL GROUP BY least(floor(probability * 10), 9)) bins (n, bin_error))
  FROM predictions
$$;

-- Compare the rows of two queries, with numbers rounded to nine decimal digits.
CREATE FUNCTION pg_temp.build_rounded_query(query text) RETURNS text RETURN format($$
  SELECT ARRAY(SELECT CASE jsonb_typeof(value) WHEN 'number' THEN round(value::numeric, 9)::text
                                               ELSE value::text END
               FROM jsonb_each(to_jsonb(r))) FROM (%s) r$$, query);
CREATE FUNCTION pg_temp.compare_rounded(a text, b text) RETURNS text
  RETURN pg_temp.compare_queries(pg_temp.build_rounded_query(a), pg_temp.build_rounded_query(b));

SELECT threshold,
       pg_temp.compare_rounded(format('SELECT * FROM connotation_evaluate(%L, threshold => %L)',
                                      :'query', threshold),
                               format('SELECT * FROM pg_temp.compute_metrics(%s)', coalesce(threshold, 0.7)))
FROM unnest('{NULL,0,0.5,1}'::float8[]) threshold;

SELECT pg_temp.compare_rounded(format('SELECT * FROM connotation_report(%L)', :'query'), 'TABLE report');

SELECT pg_temp.compare_queries(format('SELECT * FROM connotation_confusion(%L)', :'query'),
                               'SELECT actual, prediction, count(*) FROM predictions GROUP BY 1, 2');

CREATE TEMP TABLE thresholds AS SELECT * FROM connotation_thresholds(:'query');
SELECT array_agg(threshold) FROM thresholds;
SELECT pg_temp.compare_rounded('SELECT threshold, coverage, precision FROM thresholds',
                               'SELECT threshold, e.coverage, e.precision
                                FROM thresholds, pg_temp.compute_metrics(threshold) e');
SELECT bool_and(abs(length(coverage_bar) - 20 * coverage) <= 0.5 AND
                abs(length(precision_bar) - 20 * coalesce(precision, 0)) <= 0.5) AS to_scale
FROM thresholds;

-- A case small enough to verify manually. Every probability is 0.99.
SELECT connotation_create('fruit', '{apple,pear,plum}', 'product');
SELECT count(connotation_train(word, word, 'fruit')) FROM unnest('{apple,pear}'::text[]) word;
\set few 'VALUES (''apple'', ''apple''), (''apple'', ''apple''), (''pear'', ''apple''), (''?'', ''plum'')'
SET extra_float_digits = -11;
SELECT * FROM connotation_evaluate(:'few', 'fruit');
SELECT * FROM connotation_report(:'few', 'fruit');
SELECT * FROM connotation_confusion(:'few', 'fruit') \crosstabview
RESET extra_float_digits;

-- With no rows, every denominator is zero.
SELECT * FROM connotation_evaluate('SELECT * FROM tests WHERE false');
SELECT * FROM connotation_cross_validate('SELECT * FROM tests WHERE false');

-- Cross-validation. With 100 folds each of these texts is alone in its fold, which SQL can
-- reproduce as leave-one-out: train on all texts but one, and classify that one.
CREATE TEMP TABLE sample AS SELECT * FROM pg_temp.generate_corpus(5, 10, '{+,-}', 30);
SELECT connotation_create('held_out');
CREATE PROCEDURE pg_temp.run_leave_one_out(fit boolean) LANGUAGE plpgsql AS $$
DECLARE
  one sample;
  others text;
BEGIN
  TRUNCATE predictions;
  FOR one IN TABLE sample LOOP
    others := 'SELECT body, label FROM sample WHERE id <> ' || one.id;
    PERFORM connotation_reset('held_out');
    PERFORM CASE WHEN fit THEN connotation_fit(others, 'held_out')
                 ELSE connotation_train_from(others, 'held_out') END;
    INSERT INTO predictions
      SELECT one.label, prediction, connotation_probability(one.body, prediction, 'held_out')
      FROM connotation_classify(one.body, 'held_out', 0) prediction;
  END LOOP;
END
$$;
\set validate 'SELECT * FROM connotation_cross_validate(''SELECT body, label FROM sample'', folds => 100, fit => %L)'
SELECT connotation_export() AS before \gset
CALL pg_temp.run_leave_one_out(false);
SELECT pg_temp.compare_rounded(format(:'validate', false), 'SELECT * FROM pg_temp.compute_metrics(0.7)');
CALL pg_temp.run_leave_one_out(true);
SELECT pg_temp.compare_rounded(format(:'validate', true), 'SELECT * FROM pg_temp.compute_metrics(0.7)');
SELECT connotation_export() = :'before' AS unchanged;

-- Texts with the same words share a fold. These share no other word, so none gets a prediction.
SELECT texts, accuracy, coverage FROM connotation_cross_validate($$
  SELECT format(template, n), CASE n % 2 WHEN 0 THEN 'apple' ELSE 'pear' END
  FROM generate_series(1, 50) n, unnest('{w%s,w%s,W%s!}'::text[]) template$$, 'fruit');

-- Every row is tested once, in any order.
SELECT texts FROM connotation_cross_validate(:'query', folds => 2);
SELECT pg_temp.compare_rounded(format('SELECT * FROM connotation_cross_validate(%L)', :'query'),
                               format('SELECT * FROM connotation_cross_validate(%L)',
                                      :'query' || ' ORDER BY 1'));

SELECT * FROM connotation_cross_validate(:'query', folds => 1);
SELECT * FROM connotation_cross_validate(:'query', folds => 101);
SELECT * FROM connotation_cross_validate(:'few', 'fruit', fit => true);
SELECT texts, coverage FROM connotation_cross_validate('SELECT * FROM tests WHERE label = ''+''');
CALL pg_temp.drop_models();
