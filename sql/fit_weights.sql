-- connotation_fit's class_weight and row weights.
SET client_min_messages = warning;

-- "maybe" is flagged in 20% of its rows, and 10% of all rows are flagged.
CREATE TEMP TABLE tickets AS
  SELECT id, CASE WHEN id % 2 = 0 THEN 'maybe' ELSE 'other' END || ' w' || id % 37 || ' v' || id % 41 AS body,
         CASE WHEN id % 10 = 0 THEN 'flag' ELSE 'ok' END AS label
  FROM generate_series(1, 1000) id;
SELECT FROM connotation_create('one', '{flag,ok}');
SELECT FROM connotation_create('several', '{flag,unused}', multi_label => true);

-- Fits both models, and returns whether the mean probability for "maybe" is near `expected`.
CREATE FUNCTION pg_temp.fit_and_check(weight text, class_weight text, expected float8)
  RETURNS TABLE (model text, texts bigint, is_near boolean) LANGUAGE plpgsql AS $$
BEGIN
  FOREACH model IN ARRAY '{one,several}'::text[] LOOP
    texts := connotation_fit(
      format('SELECT body, %s, %s FROM tickets',
             CASE model WHEN 'one' THEN 'label' ELSE 'array_remove(ARRAY[label], ''ok'')' END, weight),
      model, class_weight => class_weight, replace => true);
    SELECT abs(avg(connotation_probability('maybe w' || i || ' v' || i + 3, 'flag', model)) - expected) < 0.1
      INTO is_near FROM generate_series(0, 36) i;
    RETURN NEXT;
  END LOOP;
END $$;

SELECT * FROM pg_temp.fit_and_check('1', NULL, 0.2);
-- Balancing multiplies the odds of 1 to 4 by 9.
SELECT * FROM pg_temp.fit_and_check('1', ' Balanced ', 9 / 13.0);
SELECT * FROM pg_temp.fit_and_check($$CASE label WHEN 'flag' THEN 4 ELSE 1 END$$, 'none', 0.5);
-- Only the ratios of the weights matter.
SELECT * FROM pg_temp.fit_and_check($$CASE label WHEN 'flag' THEN 4e-9 ELSE 1e-9 END$$, NULL, 0.5);
-- A weight of 0 skips the row.
SELECT connotation_fit('SELECT body, label, id % 4 FROM tickets', 'one', replace => true);

-- Equal weights change nothing.
SELECT FROM connotation_fit('SELECT body, label FROM tickets', 'one', replace => true);
SELECT connotation_export('one') AS unweighted \gset
SELECT FROM connotation_fit('SELECT body, label, 2.5 FROM tickets', 'one', replace => true);
SELECT connotation_export('one') = :'unweighted' AS is_unchanged;

-- Within a label, the heavier of two contradicting rows wins.
CREATE TEMP VIEW contradictions AS
  SELECT word || ' w' || i AS body, label, CASE WHEN (word = 'alpha') = (label = 'flag') THEN 10 ELSE 1 END
  FROM unnest('{alpha,beta}'::text[]) word, unnest('{flag,ok}'::text[]) label, generate_series(1, 30) i;
SELECT FROM connotation_fit('TABLE contradictions', 'one', replace => true);
SELECT connotation_classify('alpha w1', 'one') AS alpha, connotation_classify('beta w1', 'one') AS beta;

-- A refresh keeps the class weights.
CREATE TABLE weighted_tickets AS TABLE tickets;
SELECT FROM connotation_reset('one');
SELECT FROM connotation_auto_train('weighted_tickets', 'body', 'label', 'one');
SELECT FROM connotation_fit('SELECT body, label FROM tickets', 'one', class_weight => 'balanced');
SELECT FROM connotation_refresh('one');
SELECT abs(avg(connotation_probability('maybe w' || i || ' v' || i + 3, 'flag', 'one')) - 9 / 13.0) < 0.1 AS is_near
  FROM generate_series(0, 36) i;
DROP TABLE weighted_tickets;

\set VERBOSITY terse
SELECT connotation_fit('SELECT body, label FROM tickets', 'one', class_weight => 'auto');
SELECT connotation_fit('SELECT body, label, -1 FROM tickets', 'one');
SELECT connotation_fit($$SELECT body, label, 'NaN'::float8 FROM tickets$$, 'one');
SELECT connotation_fit('SELECT body, label, 1e300 FROM tickets', 'one');
SELECT connotation_fit('SELECT body, label, NULL::int FROM tickets', 'one');
SELECT connotation_fit('SELECT body, label, label FROM tickets', 'one');
SELECT connotation_fit('SELECT body, label, 1, 1 FROM tickets', 'one');
SELECT connotation_train_from('SELECT body, label, 1 FROM tickets', 'one');
SELECT connotation_fit($$SELECT body, '{}' FROM tickets$$, 'several');

SELECT FROM connotation_drop('one');
SELECT FROM connotation_drop('several');
