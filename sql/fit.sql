-- connotation_fit adds fitted weights to a model's counts, and leaves the model trainable.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql
-- Hide the progress notices that a slow machine emits.
SET client_min_messages = warning;

CREATE FUNCTION pg_temp.compute_accuracy(relation regclass, model text) RETURNS float8
  RETURN (SELECT accuracy FROM connotation_evaluate('SELECT body, label FROM ' || relation, model));
CREATE FUNCTION pg_temp.compare_predictions(relation regclass, a text, b text) RETURNS text
  RETURN pg_temp.compare_queries(pg_temp.build_predictions_query(relation, a),
                                 pg_temp.build_predictions_query(relation, b));

-- The key word determines the label. The six-word phrase agrees with it 75% of the time, but its
-- words always co-occur, so naive Bayes counts them as independent evidence that outweighs the key
-- word.
CREATE TEMP TABLE correlated AS
  SELECT id, concat_ws(' ', 'key' || floor(20 * pg_temp.seeded_random(id, 1)) * 2 + class,
                       'w' || floor(500 * pg_temp.seeded_random(id, 2)),
                       CASE WHEN (pg_temp.seeded_random(id, 3) < 0.75) = (class = 0)
                            THEN 'red orange yellow green blue violet'
                            ELSE 'one two three four five six' END) AS body,
         (ARRAY['+', '-'])[class + 1] AS label
  FROM generate_series(1, 1000) id, mod(id, 2) class;
CREATE TEMP VIEW correlated_test AS SELECT * FROM correlated WHERE id > 700;
\set correlated 'SELECT body, label FROM correlated WHERE id <= 700'
SELECT connotation_create('correlated');
SELECT connotation_train_from(:'correlated', 'correlated');
SELECT pg_temp.compute_accuracy('correlated_test', 'correlated') AS by_counts \gset
SELECT connotation_fit(:'correlated', 'correlated');
SELECT accuracy > 0.98 AS accurate, accuracy > :by_counts + 0.05 AS beats_counts
FROM pg_temp.compute_accuracy('correlated_test', 'correlated') accuracy;
SELECT fitted.accuracy > counted.accuracy + 0.05 AS cross_validation_agrees
FROM connotation_cross_validate(:'correlated') counted,
     connotation_cross_validate(:'correlated', fit => true) fitted;

-- An empty model gets the same counts as from training. Rows without a label or a token are not
-- counted.
CREATE TEMP TABLE training AS SELECT * FROM pg_temp.generate_corpus(1, 1200);
CREATE TEMP TABLE tests AS SELECT * FROM pg_temp.generate_corpus(2, 400);
\set training 'SELECT body, label FROM training'
\set others 'SELECT body, label FROM pg_temp.generate_corpus(3, 200)'
SELECT count(connotation_create(model)) FROM unnest('{counted,fitted,again}'::text[]) model;
SELECT connotation_train_from(:'training', 'counted');
SELECT connotation_fit(:'training' || $$ UNION ALL VALUES (NULL, '+'), ('w1', NULL), ('w1', ' '),
                                                          ('', '-'), ('...', 'u')$$, 'fitted');
SELECT model, texts, fitted FROM connotation_models WHERE model IN ('counted', 'fitted') ORDER BY 1;
SELECT pg_temp.compare_models('counted', 'fitted') AS counts,
       pg_temp.compare_predictions('tests', 'counted', 'fitted') <> 'same' AS predictions_differ;

-- These words are independent, the best case for naive Bayes. The fitted model is nearly as
-- accurate, and its precision meets the threshold.
SELECT accuracy > pg_temp.compute_accuracy('tests', 'counted') - 0.04 AS accurate,
       "precision" > 0.7 AS precision_meets_threshold
FROM connotation_evaluate('SELECT body, label FROM tests', 'fitted');

-- The result depends only on the rows: not on their order, earlier fitted weights, or whether they
-- spill to disk. Existing counts are kept.
SELECT connotation_train_from(:'training', 'again'), connotation_fit(:'others', 'again');
SELECT pg_temp.compare_models('counted', 'again') AS counts,
       pg_temp.compare_predictions('tests', 'fitted', 'again') <> 'same' AS predictions_differ;
SET work_mem = '64kB';
CREATE FUNCTION pg_temp.refit_and_export(query text) RETURNS bytea LANGUAGE plpgsql AS $$
BEGIN
  PERFORM connotation_fit(query, 'again');
  RETURN connotation_export('again');
END
$$;
SELECT ordering,
       pg_temp.refit_and_export(:'training' || ' ORDER BY ' || ordering) = connotation_export('fitted')
         AS identical
FROM unnest('{id,id DESC,label,body}'::text[]) ordering;
RESET work_mem;

-- Nor does order matter among texts that differ only in their punctuation.
CREATE TEMP TABLE punctuated AS
  SELECT id, body || punctuation AS body, label
  FROM training, unnest('{!,?,;}'::text[]) punctuation WHERE id <= 100;
SELECT connotation_create('up'), connotation_create('down');
SELECT connotation_fit('SELECT body, label FROM punctuated ORDER BY body', 'up'),
       connotation_fit('SELECT body, label FROM punctuated ORDER BY body DESC', 'down');
SELECT connotation_export('up') = connotation_export('down') AS identical;

-- A label without counts gets them, and the other labels keep theirs.
SELECT connotation_create('partial'), connotation_create('expected');
SELECT count(connotation_train(body, label, model))
FROM tests, unnest('{partial,expected}'::text[]) model WHERE label <> '0';
SELECT connotation_fit(:'training', 'partial'),
       connotation_train_from(:'training' || $$ WHERE label = '0'$$, 'expected') > 0 AS trained;
SELECT pg_temp.compare_models('partial', 'expected');

-- A label that is absent from the fitted rows can still be predicted.
SELECT connotation_fit(:'training' || $$ WHERE label <> '-'$$, 'again') > 0 AS fitted;
SELECT label, recall > 0.5 AS found FROM connotation_report('SELECT body, label FROM tests', 'again')
WHERE texts > 0;

-- A rejected fit changes nothing.
SELECT connotation_export('fitted') AS before \gset
SELECT connotation_fit($$VALUES ('good', '+'), ('fine', '+')$$);
SELECT query, pg_temp.run_and_get_sqlstate(format('SELECT connotation_fit(%L, %L)', query, 'fitted'))
FROM unnest(ARRAY[$$SELECT 'good', '+' WHERE false$$, $$VALUES ('good', 'u'), ('bad', NULL)$$,
                  $$VALUES ('good', '+'), ('?!', '-')$$, $$VALUES ('good', '+'), ('bad', 'x')$$,
                  NULL]) query;
SELECT connotation_fit(:'training', 'missing');
SELECT count(connotation_create(model, method => model))
FROM unnest('{graham,product,product_parity,product_split}'::text[]) model;
SELECT connotation_fit(:'training', 'graham');
SELECT model, pg_temp.run_and_get_sqlstate(format('SELECT connotation_fit(%L, %L)', :'training', model))
FROM connotation_models WHERE method <> 'bayes' ORDER BY 1;
SELECT count(*) AS changed FROM connotation_models
WHERE (method <> 'bayes' OR model = 'default') AND (texts > 0 OR fitted);
SELECT connotation_export('fitted') = :'before' AS unchanged;

-- A rollback restores the earlier fitted weights, or the empty model.
CREATE TEMP TABLE predictions AS SELECT body, p.* FROM tests, connotation_predict(body, 'fitted') p;
BEGIN;
SAVEPOINT earlier;
SELECT connotation_fit(:'others', 'fitted');
SELECT pg_temp.compare_queries('TABLE predictions', pg_temp.build_predictions_query('tests', 'fitted'))
       <> 'same' AS changed;
ROLLBACK TO earlier;
SELECT pg_temp.compare_queries('TABLE predictions', pg_temp.build_predictions_query('tests', 'fitted'));
SELECT connotation_fit(:'others', 'fitted'), connotation_fit(:'others');
ROLLBACK;
SELECT pg_temp.compare_queries('TABLE predictions', pg_temp.build_predictions_query('tests', 'fitted'));
SELECT texts, fitted FROM connotation_models WHERE model = 'default';

-- So does a cancellation. pg_sleep ensures the timeout on a machine that finishes the fit first.
\set slow 'SELECT body || '' '' || n, label FROM training, generate_series(1, 100) n'
\set VERBOSITY sqlstate
SET statement_timeout = '100ms';
SELECT connotation_fit(:'slow', 'fitted'), pg_sleep(60);
SET statement_timeout = '500ms';
SELECT connotation_fit(:'slow', 'fitted'), pg_sleep(60);
SELECT connotation_fit(:'slow'), pg_sleep(60);
RESET statement_timeout;
\set VERBOSITY default
SELECT texts, fitted FROM connotation_models WHERE model = 'default';
SELECT pg_temp.compare_queries('TABLE predictions', pg_temp.build_predictions_query('tests', 'fitted'));

-- Fitted weights are preserved by export, by compaction and with the minimum cache size.
SELECT connotation_import(connotation_export('fitted'), 'copy'), connotation_compact('copy');
SELECT pg_temp.compare_predictions('tests', 'fitted', 'copy');
SELECT connotation_import(connotation_export('fitted'), 'uncached');
SELECT min_val AS min_cache_size FROM pg_settings WHERE name = 'connotation.cache_size' \gset
SET connotation.cache_size = :min_cache_size;
SET connotation.shared_cache_size = 0;
SELECT pg_temp.compare_queries('TABLE predictions', pg_temp.build_predictions_query('tests', 'uncached'));
RESET connotation.cache_size;
RESET connotation.shared_cache_size;

-- Pruning removes a rare token's fitted weights with its counts, and keeps the other weights.
CREATE TEMP VIEW weighted_without_counts AS
  SELECT token, kind FROM training, connotation_explain(body, 'copy')
  WHERE id <= 200 AND kind NOT IN ('prior', 'reversed')
  EXCEPT SELECT token, kind FROM connotation_counts WHERE model = 'counted';
SELECT connotation_prune('counted', 4) > 0 AS pruned;
SELECT count(*) > 100 AS many FROM weighted_without_counts;
SELECT connotation_prune('copy', 4) > 0 AS pruned;
SELECT count(*), pg_temp.compare_models('copy', 'counted') FROM weighted_without_counts;
SELECT connotation_prune('correlated', 4) > 0 AS pruned;
SELECT fitted, pg_temp.compute_accuracy('correlated_test', model) > 0.98 AS accurate
FROM connotation_models WHERE model = 'correlated';

-- connotation_explain and connotation_top_tokens use the fitted weights: the key word now outweighs
-- the whole phrase.
SELECT token, kind, label FROM connotation_explain('key0 one two three four five six', 'correlated')
WHERE weight > 0 AND kind = 'word' LIMIT 1;
SELECT bool_and(token ~ 'key\d*[02468]') AS keys_lead FROM connotation_top_tokens('+', 'correlated', 10);

-- A reset removes the fitted weights too.
SELECT connotation_reset('copy');
SELECT texts, fitted FROM connotation_models WHERE model = 'copy';

-- After a fit, training a new word takes effect, and untraining it restores every prediction.
SELECT connotation_classify('zorble', 'fitted', 0) AS unknown;
SELECT connotation_train('zorble', '0', 'fitted'), connotation_train('quimpy', '-', 'fitted');
SELECT connotation_classify('zorble', 'fitted', 0), connotation_classify('quimpy', 'fitted', 0);
SELECT connotation_untrain('zorble', '0', 'fitted'), connotation_untrain('quimpy', '-', 'fitted');
SELECT pg_temp.compare_queries('TABLE predictions', pg_temp.build_predictions_query('tests', 'fitted'));

-- Five corrections flip the prediction for a similar text, to any target label. A few texts have
-- words with enough support to outweigh five examples.
CREATE FUNCTION pg_temp.classify_after_corrections(body text, label text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  prediction text;
BEGIN
  PERFORM connotation_train(body || ' extra' || n, label, 'fitted') FROM generate_series(1, 5) n;
  prediction := connotation_classify('well ' || body, 'fitted', 0);
  PERFORM connotation_untrain(body || ' extra' || n, label, 'fitted') FROM generate_series(1, 5) n;
  RETURN prediction;
END
$$;
CREATE TEMP TABLE corrections AS
  SELECT body, target_label FROM tests, unnest('{+,-,0}'::text[]) target_label
  WHERE id <= 100 AND target_label <> connotation_classify('well ' || body, 'fitted', 0);
SELECT avg((pg_temp.classify_after_corrections(body, target_label) IS NOT DISTINCT FROM target_label)::int) >= 0.8
       AS flipped
FROM corrections;

-- A label that is trained or added after the fit can be predicted, and barely affects accuracy on
-- the other texts.
SELECT pg_temp.compute_accuracy('tests', 'fitted') AS earlier \gset
SELECT connotation_alter('fitted', add_labels => '{parcel}');
SELECT count(connotation_train(body, label, 'fitted'))
FROM (VALUES ('where is my parcel w1', 'parcel'), ('w2 the parcel is late', 'parcel'),
             ('my parcel w3 went missing', 'parcel'), ('win a free prize w1', 'u'),
             ('w2 claim your prize', 'u'), ('free prize w3 draw', 'u')) later (body, label);
SELECT connotation_classify('my parcel is late w4', 'fitted'),
       connotation_classify('w4 claim a free prize', 'fitted'),
       pg_temp.compute_accuracy('tests', 'fitted') > :earlier - 0.03 AS others_unaffected;

-- Fits of 2 to 60 rows, around the size at which rows are first held out, reach a high training
-- accuracy. Some texts of the corpus have no word that indicates their label.
CREATE FUNCTION pg_temp.reset_and_fit(query text) RETURNS float8 LANGUAGE plpgsql AS $$
BEGIN
  PERFORM connotation_reset('default');
  PERFORM connotation_fit(query);
  RETURN (SELECT accuracy FROM connotation_evaluate(query));
END
$$;
CREATE TEMP TABLE alternating AS
  SELECT body, label, row_number() OVER (PARTITION BY label ORDER BY id) AS row_index FROM training;
SELECT count(*) AS fits, min(accuracy) >= 0.85 AS fits_training_set
FROM generate_series(2, 60) size,
     pg_temp.reset_and_fit('SELECT body, label FROM alternating ORDER BY row_index, label COLLATE "C" LIMIT ' || size)
       accuracy;
SELECT pg_temp.reset_and_fit($$VALUES ('Fast delivery, I love it', '+'), ('Broken on arrival, awful', '-')$$);
SELECT body, connotation_classify(body) FROM unnest('{I love it,It was broken,I hate it}'::text[]) body;

-- Only duplicates, a label with one text, and identical texts with different labels.
SELECT pg_temp.reset_and_fit($$SELECT v.* FROM (VALUES ('good', '+'), ('bad', '-')) v, generate_series(1, 100)$$);
SELECT connotation_classify('good'), connotation_classify('bad');
SELECT pg_temp.reset_and_fit($$SELECT 'good w' || n, '+' FROM generate_series(1, 200) n
                               UNION ALL VALUES ('bad thing', '-')$$);
SELECT pg_temp.reset_and_fit($$SELECT v.* FROM (VALUES ('so so', '+'), ('so so', '-')) v, generate_series(1, 100)$$)
       <= 0.5 AS no_better_than_random;
SELECT abs(connotation_probability('so so', '+') - 0.5) < 0.15 AS undecided;

-- One huge text does not dominate the fit.
SELECT pg_temp.reset_and_fit(:'training' || $$ UNION ALL
  SELECT string_agg('w' || floor(5000 * pg_temp.seeded_random(n) ^ 3), ' ' ORDER BY n), '-'
  FROM generate_series(1, 50000) n$$) > 0.8 AS fits_training_set;
SELECT pg_temp.compute_accuracy('tests', 'default') > :earlier - 0.05 AS accurate;

-- Counts from other texts still apply, and the new words of the fitted rows get only fitted
-- weights. Labels absent from those rows are not predicted for them, but still are for their own
-- texts.
SELECT connotation_create('starter');
SELECT connotation_load_starter('starter') AS loaded \gset
SELECT connotation_fit(:'correlated', 'starter');
SELECT texts = :loaded AS counts_kept, pg_temp.compute_accuracy('correlated_test', model) > 0.95 AS accurate
FROM connotation_models WHERE model = 'starter';
SELECT body, connotation_classify(body, 'starter', 0)
FROM unnest(ARRAY['I love this kettle, it works perfectly',
                  'The waiter was rude and the food was cold',
                  'The meeting is on Tuesday at 3 pm in room 12',
                  'Click here to claim your free prize now!!!']) body;

-- Those words have no counts, are preserved by export, and are removed by the next fit.
SELECT count(*) FROM connotation_lookup('key0', 'starter');
SELECT connotation_import(connotation_export('starter'), 'starter copy');
SELECT pg_temp.compare_predictions('correlated_test', 'starter', 'starter copy');
SELECT connotation_classify('key0', 'starter', 0);
SELECT connotation_fit(:'others', 'starter');
SELECT connotation_classify('key0', 'starter', 0);

-- Although pruning removes features, the fit still detects that its rows are not in the counts.
SELECT connotation_prune('starter') > 0 AS pruned;
SELECT connotation_fit(:'correlated', 'starter');
SELECT pg_temp.compute_accuracy('correlated_test', 'starter') > 0.95 AS accurate;

-- Only a superuser can change the memory limit. Past it, fewer rows and features get weights, and
-- the result still does not depend on the order of the rows.
SELECT setting, unit, context FROM pg_settings WHERE name = 'connotation.fit_memory';
CREATE TEMP TABLE large AS SELECT * FROM pg_temp.generate_corpus(4, 2000);
\set large 'SELECT body, label FROM large'
SELECT connotation_fit(:'large', 'again');
SELECT length(connotation_export('again')) AS unlimited_bytes \gset
SET connotation.fit_memory = '1MB';
SELECT pg_temp.refit_and_export(:'large' || ' ORDER BY label, body')
         = pg_temp.refit_and_export(:'large' || ' ORDER BY id DESC') AS identical;
SELECT length(connotation_export('again')) < :unlimited_bytes AS smaller,
       pg_temp.compute_accuracy('tests', 'again') > :earlier - 0.05 AS accurate;

-- The limit also covers the counts of a cross-validation, and the longest text.
\set VERBOSITY terse
SELECT texts FROM connotation_cross_validate(:'correlated', fit => true);
SELECT * FROM connotation_cross_validate($$SELECT md5(n::text), (ARRAY['+', '-'])[n % 2 + 1]
                                           FROM generate_series(1, 20000) n$$, fit => true);
SELECT connotation_fit($$VALUES (repeat('good ', 20000), '+'), (repeat('bad ', 20000), '-')$$, 'again');
\set VERBOSITY default
RESET connotation.fit_memory;

-- The maximum number of labels.
SELECT connotation_create('wide', ARRAY(SELECT generate_series(1, 1000)::text));
SELECT connotation_fit($$SELECT format('about %s of w%s', md5(label::text), n), label
                         FROM generate_series(1, 1000) label, generate_series(1, 2) n$$, 'wide');
SELECT texts, accuracy
FROM connotation_evaluate($$SELECT md5(n::text) || ' about', n FROM generate_series(1, 1000) n$$, 'wide');
CALL pg_temp.drop_models();
