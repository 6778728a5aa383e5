-- Training and untraining a multi-label model.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql
\i :root/sql/include/multi_label.sql

CREATE TABLE texts AS SELECT * FROM pg_temp.generate_multi_label_corpus(1, 200);
CREATE TABLE probes AS SELECT body FROM pg_temp.generate_multi_label_corpus(2, 20);
SELECT cardinality(labels), count(*) FROM texts GROUP BY 1 ORDER BY 1;

-- Compares the counts, the numbers of texts, and the probabilities, which depend on the counts of
-- all texts.
CREATE FUNCTION pg_temp.compare_multi_label(a text, b text) RETURNS text
  RETURN concat_ws(', ', pg_temp.compare_models(a, b),
                   (SELECT string_agg(texts::text, ' = ') FROM connotation_models WHERE model IN (a, b)),
                   pg_temp.compare_queries(pg_temp.build_predictions_query('probes', a),
                                           pg_temp.build_predictions_query('probes', b)));
CALL pg_temp.create_multi_label_models('rows', 'bulk', 'tallied', 'half', 'pending');

-- A label's counts are those of a single-label model that is trained once for each label.
SELECT count(connotation_train(body, labels, 'rows')) FROM texts;
SELECT connotation_create('single', '{a,b,c,d}');
SELECT connotation_train_from('SELECT body, unnest(labels) FROM texts', 'single');
SELECT pg_temp.compare_models('rows', 'single');
SELECT model, threshold, texts FROM connotation_models WHERE model = 'rows';

-- Every way of training gives the same model.
SELECT connotation_train_from('SELECT body, labels FROM texts', 'bulk');
SELECT pg_temp.compare_multi_label('rows', 'bulk');
SELECT count(connotation_import(tally, 'tallied', 'add'))
FROM (SELECT connotation_tally(body, labels, 'tallied') FROM texts GROUP BY id % 3) t (tally);
SELECT pg_temp.compare_multi_label('rows', 'tallied');
SELECT connotation_import(connotation_export('rows'), 'imported');
SELECT pg_temp.compare_multi_label('rows', 'imported');

-- A transaction sees its pending texts, and a rollback to a savepoint removes them.
SELECT connotation_train_from('SELECT body, labels FROM texts WHERE id <= 100', 'half');
BEGIN;
SELECT count(connotation_train(body, labels, 'pending')) FROM texts WHERE id <= 100;
SELECT pg_temp.compare_multi_label('pending', 'half');
SAVEPOINT first_half;
SELECT count(connotation_train(body, labels, 'pending')) FROM texts WHERE id > 100;
SELECT pg_temp.compare_multi_label('pending', 'rows');
ROLLBACK TO first_half;
SELECT pg_temp.compare_multi_label('pending', 'half');
COMMIT;
SELECT pg_temp.compare_multi_label('pending', 'half');

-- Untraining is exact.
SELECT count(connotation_untrain(body, labels, 'bulk')) FROM texts WHERE id > 100;
SELECT pg_temp.compare_multi_label('bulk', 'half');
SELECT count(connotation_untrain(body, labels, 'bulk')) FROM texts WHERE id <= 100;
SELECT texts, (SELECT count(*) FROM connotation_counts WHERE model = 'bulk') AS counts
FROM connotation_models WHERE model = 'bulk';

-- It needs exactly the labels that the text was trained with, in any order.
SELECT connotation_train('zebra quagga', ARRAY['a', 'b'], 'rows'),
       connotation_train('okapi', '{}'::text[], 'rows');
SELECT connotation_untrain('zebra quagga', ARRAY['a'], 'rows');
SELECT body, labels,
       pg_temp.run_and_get_sqlstate(format($$SELECT connotation_untrain(%L, %L::text[], 'rows')$$, body, labels))
FROM (VALUES ('zebra quagga', '{}'), ('zebra quagga', '{a,b,c}'), ('zebra quagga', '{b,a}'),
             ('zebra quagga', '{a,b}'), ('okapi', '{a}'), ('okapi', '{}'), ('okapi', '{}')) t (body, labels);
SELECT pg_temp.compare_multi_label('rows', 'imported');

-- The untrained words are erased, also those of a text without a label.
SELECT count(*) FROM connotation_pages
WHERE position('quagga'::bytea IN data) > 0 OR position('okapi'::bytea IN data) > 0;

-- Pruning counts a text once, however many labels it has. A pruned text can still be untrained.
SELECT connotation_train('zebra', '{a,b,c}', 'half'), connotation_train('okapi okapi', '{}', 'half');
SELECT connotation_prune('half') > 0 AS pruned;
SELECT count(*) FROM connotation_lookup('zebra', 'half');
SELECT connotation_import(connotation_export('half'), 'pruned');
SELECT connotation_untrain('zebra', '{a,b,c}', 'pruned'), connotation_untrain('okapi okapi', '{}', 'pruned');
SELECT count(connotation_untrain(body, labels, 'pruned')) FROM texts WHERE id <= 100;
SELECT texts, (SELECT count(*) FROM connotation_counts WHERE model = 'pruned') AS counts
FROM connotation_models WHERE model = 'pruned';

-- The forms of a label argument. NULL and blank are unlabelled; an empty array means none applies.
SELECT connotation_train('one', 'a', 'bulk') AS label,
       connotation_train('two', '{b, " C ", NULL, ""}', 'bulk') AS untyped_array,
       connotation_train('three', labels => ARRAY['D', 'd', NULL], model => 'bulk') AS repeated,
       connotation_train('four', '[0:1]={a,d}'::text[], 'bulk') AS bounds,
       connotation_train('five', '{NULL}'::text[], 'bulk') AS no_label,
       connotation_train('six', NULL, 'bulk') AS untyped_null,
       connotation_train('six', NULL::text[], 'bulk') AS null_array,
       connotation_train('six', ' ', 'bulk') AS blank;
SELECT token, string_agg(label, ',' ORDER BY label) FROM connotation_counts
WHERE model = 'bulk' AND kind = 'word' GROUP BY 1 ORDER BY 1;
SELECT texts FROM connotation_models WHERE model = 'bulk';
SELECT connotation_train('one', '{a,e}', 'bulk');
CREATE DOMAIN label_array AS text[];
SELECT connotation_untrain('two', '{b,c}'::label_array, 'bulk'),
       connotation_untrain('four', '{a,d}'::varchar[], 'bulk');
DROP DOMAIN label_array;

-- Labels with the characters of an array literal, from a query.
SELECT connotation_create('quoted', ARRAY['x,y', '{z}', 'NULL', 'q"\'], multi_label => true);
SELECT connotation_train_from($$SELECT 'one', ARRAY['x,y', '{z}', 'NULL', 'q"\']$$, 'quoted');
SELECT label, texts FROM connotation_labels WHERE model = 'quoted';

-- A single-label model takes an array of at most one label, and calls of 0.1.0 are not ambiguous.
SELECT connotation_train('good', ARRAY['+']), connotation_train('good', '{}'::text[]),
       connotation_train('bad', '-'), connotation_train('bad', NULL), connotation_untrain(NULL, NULL),
       connotation_tally('bad', '-', 'default') IS NOT NULL AS tallied;
PREPARE train_text AS SELECT connotation_train($1, $2, $3);
SELECT parameter_types FROM pg_prepared_statements;
SELECT connotation_train('good', ARRAY['+', '-']);

-- Only bayes is multi-label, and the two kinds of counts do not mix.
SELECT connotation_create('simple', '{a,b}', 'graham', multi_label => true);
SELECT connotation_import(connotation_export('single'), 'rows', 'add');
SELECT connotation_import_fit(connotation_export('single'), 'rows');

DROP FUNCTION pg_temp.compare_multi_label;
DROP TABLE texts, probes;
CALL pg_temp.drop_models();
