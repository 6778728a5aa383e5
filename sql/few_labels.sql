-- connotation_fit with an embedding set, and with unlabelled texts.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql
-- Hide the progress notices that a slow machine emits.
SET client_min_messages = warning;

CREATE TEMP VIEW fitted_models AS
  SELECT model, texts, embeddings FROM connotation_models WHERE fitted ORDER BY model;
CREATE FUNCTION pg_temp.compare_predictions(relation regclass, a text, b text) RETURNS text
  RETURN pg_temp.compare_queries(pg_temp.build_predictions_query(relation, a),
                                 pg_temp.build_predictions_query(relation, b));

-- The dimensions stand for animals, food and polarity.
SELECT connotation_load_embeddings($$
  VALUES ('animal', '{1,0,0}'::real[]), ('dog', '{0.9,0.1,0}'), ('horse', '{0.8,0.2,0}'),
         ('food', '{0,1,0}'), ('bread', '{0.1,0.9,0}'), ('soup', '{0,0.8,0.1}'),
         ('##s', '{0.01,0.01,0}'), ('good', '{0,0,1}'), ('superb', '{0,0.1,0.9}'),
         ('bad', '{0,0,-1}'), ('dire', '{0.1,0,-0.9}')$$, 'tiny');
CREATE TEMP TABLE probes (body) AS
  VALUES ('dog'), ('two horses'), ('bread'), ('hot soups'), ('dog dog bread soup'), ('zebra');
\set names '''VALUES (''''animal'''', ''''animal''''), (''''food'''', ''''food'''')'''

-- Label names alone make a model. Words are split into pieces; one without pieces is unknown.
SELECT connotation_create('topics', '{animal,food}');
SELECT connotation_fit(:names, 'topics', embeddings => 'TINY');
SELECT body, connotation_classify(body, 'topics', 0) FROM probes;

-- NULL selects the set "default" if it is loaded, and 'none' selects no set.
SELECT connotation_create(model, '{animal,food}') FROM unnest('{before,after,opted_out}'::text[]) model;
SELECT connotation_fit(:names, 'before');
SELECT connotation_load_embeddings($$VALUES ('animal', '{1,0}'::real[]), ('food', '{0,1}'), ('dog', '{0,1}')$$);
SELECT connotation_fit(:names, 'after'), connotation_fit(:names, 'opted_out', 'none');
TABLE fitted_models;
SELECT connotation_export('before') = connotation_export('opted_out') AS is_identical,
       connotation_classify('dog', 'after', 0) AS by_default_set;
SELECT connotation_fit(:names, 'after', 'missing');

-- Cross-validation uses the default set. No word occurs twice, so only embeddings can be right.
SELECT connotation_load_embeddings(
  $$SELECT 'v' || i, ARRAY[i % 2, 1 - i % 2, i / 100.0]::real[] FROM generate_series(10, 49) i$$);
\set distinct_words '''SELECT ''''v'''' || i, (ARRAY[''''animal'''', ''''food''''])[1 + i % 2] FROM generate_series(10, 49) i'''
SELECT accuracy FROM connotation_cross_validate(:distinct_words, 'before', fit => true);
SELECT connotation_drop_embeddings('default');
SELECT accuracy FROM connotation_cross_validate(:distinct_words, 'before', fit => true);

-- An explanation lists each word's embedding term, and sums to the log-odds.
SELECT token, kind, sign(weight) FROM connotation_explain('animal soups zebra', 'topics')
WHERE label = 'animal' AND kind IN ('word', 'embedding') ORDER BY token, kind;
SELECT abs(sum(CASE label WHEN 'animal' THEN weight ELSE -weight END) - ln(p / (1 - p))) < 1e-4 AS sums_to_log_odds
FROM connotation_explain('animal soups zebra', 'topics'),
     connotation_probability('animal soups zebra', 'animal', 'topics') p
GROUP BY p;

-- Negation applies to words that only the embeddings know.
SELECT connotation_create('mood', '{+,-}');
SELECT connotation_fit($$VALUES ('good', '+'), ('bad', '-')$$, 'mood', 'tiny');
SELECT body, connotation_classify(body, 'mood', 0)
FROM (VALUES ('superb'), ('not superb'), ('dire'), ('never dire'), ('superb but dire')) v (body);
SELECT DISTINCT token, kind FROM connotation_explain('not superb', 'mood') WHERE token = 'superb';

-- A refresh fits with the same set, while that is loaded.
CREATE TABLE named (body text, label text);
INSERT INTO named VALUES ('animal', 'animal'), ('food', 'food');
SELECT connotation_create('synced', '{animal,food}');
SELECT connotation_auto_train('named', 'body', 'label', 'synced');
SELECT connotation_fit('TABLE named', 'synced', 'tiny');
SELECT connotation_refresh('synced');
SELECT pg_temp.compare_predictions('probes', 'topics', 'synced');

-- The model does not need the set, and keeps its weights through export, compaction and pruning.
SELECT connotation_drop_embeddings('tiny');
SELECT connotation_import(connotation_export('topics'), 'copy');
SELECT connotation_compact('copy');
SELECT pg_temp.compare_predictions('probes', 'topics', 'copy');
SELECT connotation_prune('copy', 2) = (SELECT count(DISTINCT (token, kind)) FROM connotation_counts
                                       WHERE model = 'topics' AND token <> '1') AS prunes_only_counts;
SELECT body, connotation_classify(body, 'copy', 0) FROM probes;
SELECT embeddings FROM connotation_models WHERE model = 'copy';

SET client_min_messages = notice;
SELECT connotation_refresh('synced');
SET client_min_messages = warning;
SELECT embeddings FROM connotation_models WHERE model = 'synced';
SELECT connotation_import_fit(connotation_export('topics'), 'synced');
SELECT pg_temp.compare_predictions('probes', 'topics', 'synced');
DROP TABLE named;

-- A correction overrides the embeddings, and another fit replaces them.
SELECT connotation_train('horse', 'food', 'topics');
SELECT connotation_classify('horse', 'topics', 0) AS horse, connotation_classify('dog', 'topics', 0) AS dog;
SELECT connotation_fit(:names, 'topics');
SELECT embeddings, connotation_classify('dog', 'topics', 0) AS dog FROM connotation_models WHERE model = 'topics';

-- Self-training. "zqxcat" occurs only beside "animal", and "zqxpie" only beside "food".
CREATE TEMP TABLE unlabelled AS
  SELECT (ARRAY['animal zqxcat', 'food zqxpie'])[1 + i % 2] || ' n' || i AS body FROM generate_series(1, 200) i
  UNION ALL VALUES (NULL), (''), ('...');
SELECT connotation_create('adapted', '{animal,food}');
SELECT connotation_fit(:names, 'adapted', unlabelled_query => 'TABLE unlabelled');
SELECT body, connotation_classify(body, 'before', 0) AS before, connotation_classify(body, 'adapted', 0) AS adapted
FROM (VALUES ('food animal zqxcat animal food'), ('food animal zqxpie animal food')) v (body);
SELECT token, sign(weight) FROM connotation_explain('animal zqxpie', 'adapted')
WHERE kind = 'word' AND label = 'animal' ORDER BY token;

-- Such a word is known without a count, in both kinds of model.
BEGIN;
SELECT connotation_create('adapted_multi', '{animal,food}', multi_label => true);
SELECT connotation_fit(:names, 'adapted_multi', unlabelled_query => 'TABLE unlabelled');
SELECT body, connotation_classify(body, 'adapted', 0) AS single, connotation_classify(body, 'adapted_multi', 0) AS multi
FROM unnest('{zqxcat,zqxpie,zqxcats}'::text[]) body;
ROLLBACK;

-- The unlabelled texts are not counted, and their words are stored only as keys.
SELECT pg_temp.compare_models('adapted', 'before');
CREATE TEMP VIEW readable AS
  SELECT EXISTS (SELECT FROM connotation_pages WHERE position('zqx' IN data) > 0) AS in_pages,
         position('zqx' IN connotation_export('adapted')) > 0 AS in_export;
TABLE readable;

-- Untraining erases a word that also has self-trained weights, and leaves those weights.
SELECT connotation_import(connotation_export('adapted'), 'copy', 'replace');
SELECT connotation_train('zqxcat', 'food', 'adapted');
TABLE readable;
BEGIN;
SELECT connotation_untrain('zqxcat', 'food', 'adapted');
SELECT in_export FROM readable;
COMMIT;
TABLE readable;
SELECT pg_temp.compare_predictions('unlabelled', 'adapted', 'copy');

-- A fit to starter texts learns from the unlabelled ones, although held-out rows do not reward it.
SELECT connotation_create('adapted_starter', '{+,-}');
SELECT connotation_fit($$SELECT * FROM connotation_starter_texts() WHERE label IN ('+', '-') LIMIT 3000$$,
                       'adapted_starter', unlabelled_query => $$
  SELECT (ARRAY['great zqxcat', 'terrible zqxpie'])[1 + i % 2] || ' n' || i FROM generate_series(1, 200) i$$) > 0
  AS is_fitted;
SELECT body, connotation_classify(body, 'adapted_starter') FROM (VALUES ('the zqxcat'), ('the zqxpie')) v (body);

-- A query without usable texts changes nothing.
SELECT connotation_fit(:names, 'adapted', unlabelled_query => 'SELECT NULL::text');
SELECT connotation_export('adapted') = connotation_export('before') AS is_identical;

-- The sample is drawn from all rows, so their order does not matter.
\set repeated 'SELECT ''animal'' FROM generate_series(1, 250000)'
SELECT connotation_fit(:names, 'adapted', unlabelled_query => :'repeated' || ' UNION ALL TABLE unlabelled'),
       connotation_fit(:names, 'before', unlabelled_query => 'TABLE unlabelled UNION ALL ' || :'repeated');
SELECT connotation_export('adapted') = connotation_export('before') AS is_identical;

SELECT connotation_fit(:names, 'adapted', unlabelled_query => 'unlabelled');
SELECT connotation_fit(:names, 'adapted', unlabelled_query => 'SELECT 1');
SELECT connotation_fit(:names, 'adapted', unlabelled_query => 'SELECT body, body FROM unlabelled');
SELECT connotation_fit(:names, 'adapted', unlabelled_query => 'DELETE FROM unlabelled RETURNING body');

CALL pg_temp.drop_models();
