-- Training and untraining keep exact counts.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

CREATE TEMP TABLE texts AS SELECT *, false AS trained FROM pg_temp.generate_corpus(1, 400);
SELECT connotation_create('words', method => 'product');

-- Trains texts `first_id` to `last_id` in both models, or untrains them if `is_training` is false,
-- and records that in texts.trained.
CREATE PROCEDURE pg_temp.train_range(first_id int, last_id int, is_training bool DEFAULT true)
  LANGUAGE plpgsql AS $$
BEGIN
  PERFORM CASE WHEN is_training THEN connotation_train(body, label, model)
               ELSE connotation_untrain(body, label, model) END
  FROM texts, unnest('{default,words}'::text[]) model WHERE id BETWEEN first_id AND last_id;
  UPDATE texts SET trained = is_training WHERE id BETWEEN first_id AND last_id;
END
$$;

-- The product method counts only unigrams, so its reference is computed in SQL. For bayes, the
-- reference is a new model trained on the same texts.
CREATE FUNCTION pg_temp.compare_with_reference(OUT trained bigint, OUT words text, OUT totals text,
                                               OUT bayes text)
LANGUAGE plpgsql AS $$
BEGIN
  SELECT count(*) INTO trained FROM texts t WHERE t.trained;
  words := pg_temp.compare_queries(
    $q$SELECT token, label, count FROM connotation_counts WHERE model = 'words'$q$,
    'SELECT token, label, count(*) FROM texts, unnest(connotation_tokens(body)) token
     WHERE trained GROUP BY 1, 2');
  totals := pg_temp.compare_queries(
    $q$SELECT label, texts, tokens FROM connotation_labels WHERE model = 'words' AND texts <> 0$q$,
    'SELECT label, count(*), sum(cardinality(connotation_tokens(body))) FROM texts
     WHERE trained GROUP BY 1');
  PERFORM connotation_create('reference');
  PERFORM connotation_train_from('SELECT body, label FROM texts WHERE trained', 'reference');
  bayes := pg_temp.compare_models('default', 'reference');
  PERFORM connotation_drop('reference');
END
$$;

CALL pg_temp.train_range(1, 100);
SELECT * FROM pg_temp.compare_with_reference();

BEGIN;
CALL pg_temp.train_range(101, 200);
CALL pg_temp.train_range(1, 50, false);
SELECT * FROM pg_temp.compare_with_reference();
ROLLBACK;
SELECT * FROM pg_temp.compare_with_reference();

BEGIN;
CALL pg_temp.train_range(101, 150);
SAVEPOINT rolled_back;
CALL pg_temp.train_range(151, 200);
CALL pg_temp.train_range(91, 110, false);
ROLLBACK TO rolled_back;
SAVEPOINT kept;
CALL pg_temp.train_range(201, 300);
CALL pg_temp.train_range(141, 150, false);
RELEASE kept;
SELECT * FROM pg_temp.compare_with_reference();
COMMIT;
SELECT * FROM pg_temp.compare_with_reference();

-- Many small commits, which trigger segment merges.
DO $$
BEGIN
  FOR id IN 301..400 LOOP
    CALL pg_temp.train_range(id, id);
    CALL pg_temp.train_range(id - 300, id - 300, false);
    COMMIT;
  END LOOP;
END
$$;
SELECT * FROM pg_temp.compare_with_reference();
SELECT max(segments) < 12 AS few_segments
FROM (SELECT count(*) FROM connotation_segments GROUP BY model) s (segments);

-- A statement that fails part way trains nothing.
SELECT count(connotation_train(body, CASE WHEN id < 9 THEN label ELSE 'oops' END, 'words'))
FROM texts;
SELECT * FROM pg_temp.compare_with_reference();

-- Untraining everything leaves nothing.
SELECT count(connotation_untrain(body, label, model))
FROM texts, unnest('{default,words}'::text[]) model WHERE trained;
SELECT count(*) FROM connotation_counts;
SELECT count(*) FROM connotation_labels WHERE (texts, tokens) <> (0, 0);

-- Untraining requires every count of the text to exist under that label.
SELECT connotation_train('good good food', '+', 'words');
SELECT connotation_untrain('good good food', '-', 'words');
\echo :LAST_ERROR_SQLSTATE
SELECT connotation_untrain('good good good', '+', 'words');
SELECT connotation_untrain('good wine', '+', 'words');
SELECT token, label, count FROM connotation_counts ORDER BY token;

-- The result is the number of words, or NULL if the body is NULL or the label is NULL or blank.
SELECT body, label, connotation_train(body, label) AS trained,
       connotation_untrain(body, label) AS untrained
FROM (VALUES ('Fast delivery, I love it :)', '+'), ('?!', '+'), (NULL, '+'), ('text', NULL),
             ('text', ''), ('text', '  ')) t (body, label);

-- Labels match whatever their case and the space around them, and the built-in ones by name.
SELECT connotation_reset('words');
SELECT count(connotation_train(word, label, 'words')) FROM (VALUES
  ('name', 'Positive'), ('name', 'NEGATIVE'), ('name', 'neutral'), ('name', 'useless'),
  ('upper', 'U'), ('padded', E'  +\t'), ('crlf', E'-\r\n'), ('bom', U&'\FEFF+'),
  ('nbsp', U&'0\00A0'), ('wide', U&'\FF0B')) t (word, label);
SELECT token, label FROM connotation_counts ORDER BY 1, 2;

-- Columns of every character type work uncast.
SELECT connotation_train(a::varchar, '+'::char(1)), connotation_train(a::char(9), '-'::"char"),
       connotation_train(a::name, '0'::varchar(8)), connotation_train(a, 'u'::char(4))
FROM (VALUES ('two words')) t (a);
SELECT label, texts FROM connotation_labels WHERE model = 'default';

SELECT connotation_train('text', 'spam');
\echo :LAST_ERROR_SQLSTATE
SELECT connotation_train('+', 'Fast delivery');
SELECT connotation_train('text', '+', 'missing');
\echo :LAST_ERROR_SQLSTATE
SELECT connotation_train('text', '+', 'Words');
SELECT connotation_train('text', '+', NULL);
\echo :LAST_ERROR_SQLSTATE
CALL pg_temp.drop_models();
