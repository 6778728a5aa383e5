-- Export, import and connotation_tally.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

CREATE TEMP TABLE texts AS SELECT * FROM pg_temp.generate_corpus(1, 400, '{+,-,0}');
CREATE TEMP TABLE tests AS SELECT * FROM pg_temp.generate_corpus(2, 50, '{+,-,0}');

-- A copy has the same settings, counts and probabilities.
CREATE TEMP TABLE originals (model) AS
  SELECT unnest('{bayes,graham,product,product_parity,product_split,fitted,pruned}'::text[]);
SELECT count(connotation_create(model, '{0,-,+,Ünused}', regexp_replace(model, '.*ed$', 'bayes'),
                                'tr', 0.55, '{w1,not}', '{w2}')) FROM originals;
SELECT sum(connotation_train_from('SELECT body, label FROM texts', model)) FROM originals;
SELECT connotation_fit('SELECT body, label FROM texts', 'fitted'), connotation_prune('pruned') > 0;
SELECT count(connotation_import(connotation_export(model), model || ' copy')) FROM originals;
SELECT model, pg_temp.compare_models(model, copy) AS counts,
       pg_temp.compare_queries(pg_temp.build_predictions_query('tests', model),
                               pg_temp.build_predictions_query('tests', copy))
         AS probabilities,
       connotation_export(model) = connotation_export(copy) AS same_bytes
FROM originals, concat(model, ' copy') copy;
SELECT DISTINCT locale, labels, threshold, negators, shifters FROM connotation_settings;

-- Adding the exports of two halves gives the export of the whole, byte for byte. So does adding
-- connotation_tally results.
SELECT count(connotation_create(model)) FROM unnest('{odd,even,whole}'::text[]) model;
SELECT count(connotation_train(body, label, CASE id % 2 WHEN 1 THEN 'odd' ELSE 'even' END)
             + connotation_train(body, label, 'whole')) FROM texts;
SELECT connotation_export('whole') AS whole \gset
SELECT count(connotation_import(connotation_export(half), 'sum', ' ADD'))
FROM unnest('{odd,even}'::text[]) half;
SELECT pg_temp.compare_models('sum', 'whole'), connotation_export('sum') = :'whole' AS same_bytes;
SELECT count(connotation_import(partial_export, 'aggregated', 'add'))
FROM (SELECT connotation_tally(body, label, 'default') FROM texts GROUP BY id % 5) t (partial_export);
SELECT connotation_export('aggregated') = :'whole' AS same_bytes;
SELECT connotation_tally(body, label, 'default') FROM texts WHERE false;
SELECT connotation_tally(body, label, CASE id WHEN 1 THEN 'odd' ELSE 'even' END)
FROM (TABLE texts ORDER BY id) t;

-- connotation_tally can accumulate more rows after its final function has run.
SELECT bool_and(running = (SELECT connotation_tally(body, label, 'default') FROM texts
                           WHERE id <= t.id)) AS same
FROM (SELECT id, connotation_tally(body, label, 'default') OVER (ORDER BY id) AS running
      FROM texts WHERE id <= 20) t;

-- An export includes the training of its own transaction, and an empty model can be exported.
BEGIN;
SELECT count(connotation_train(body, label, 'odd')) FROM texts WHERE id % 2 = 0;
SELECT connotation_export('odd') = :'whole' AS same_bytes;
ROLLBACK;
SELECT connotation_import(connotation_export(), 'empty');
SELECT connotation_import(connotation_export('graham'), 'empty');

-- Mode "replace" imports the settings too, and drops the fitted weights.
SELECT connotation_import(:'whole', 'fitted copy', 'replace');
SELECT model, method, labels, texts, fitted FROM connotation_models
WHERE model IN ('empty', 'fitted copy') ORDER BY 1;

-- A mode passed as the model argument is rejected, unless the mode is also given or a model of that
-- name exists.
SELECT connotation_import(:'whole', 'replace');
SELECT connotation_import(:'whole', 'add', mode => 'replace');
SELECT connotation_reset('add');
SELECT connotation_import(:'whole', 'add');
SELECT model, texts FROM connotation_models WHERE model IN ('add', 'replace');

-- None of the remaining statements changes the model.
SELECT connotation_import(connotation_export('odd'), 'whole');
\echo :LAST_ERROR_SQLSTATE
SELECT connotation_import(:'whole', 'whole', 'merge');
SELECT connotation_import(NULL, 'whole', 'replace');
SELECT connotation_create('labels', '{-,+,0,u}'), connotation_create('locale', locale => 'de');
SELECT connotation_import(connotation_export('graham'), 'whole', 'add');
SELECT connotation_import(connotation_export('labels'), 'whole', 'add');
SELECT connotation_import(connotation_export('locale'), 'whole', 'add');
SELECT connotation_import(connotation_export('fitted'), 'bayes', 'add');

SELECT connotation_import(substr(:'whole'::bytea, 1, 500), 'whole', 'replace');
SELECT connotation_import('whole');
SELECT connotation_import(convert_to(:'whole', 'UTF8'), 'whole', 'replace');
-- The format version is the thirteenth byte.
SELECT connotation_import(set_byte(:'whole', 12, 99), 'whole', 'replace');

-- Every truncation and every altered byte of a small export.
SELECT connotation_tally(body, label, 'default') AS small FROM texts WHERE id = 1 \gset
SELECT change,
       pg_temp.run_and_get_sqlstate(format('SELECT connotation_import(%L, ''whole'', %L)', data, mode))
FROM (SELECT :'small'::bytea) s (small), generate_series(0, length(small) - 1) n,
     LATERAL (VALUES ('truncated', substr(small, 1, n)), ('extended', small || substr(small, 1, n + 1)),
                     (CASE n WHEN 12 THEN 'version' ELSE 'altered' END,
                      set_byte(small, n, get_byte(small, n) # (1 << n % 8)))) t (change, data),
     unnest('{replace,add}'::text[]) mode
GROUP BY 1, 2 ORDER BY 1, 2;
SELECT connotation_export('whole') = :'whole' AS unchanged;
CALL pg_temp.drop_models();
