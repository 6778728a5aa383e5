\echo Use "ALTER EXTENSION connotation UPDATE" to load this file. \quit

-- 0.1.0 kept access as privileges on every object. Before any object changes, translate those into
-- access levels. The last block of this script grants them.
DO $$
DECLARE
  caller_path pg_catalog.text := pg_catalog.current_setting('search_path');
  grants pg_catalog.jsonb;
BEGIN
  SET LOCAL search_path = pg_catalog, pg_temp;
  WITH member AS (
    SELECT classid, objid FROM pg_depend d JOIN pg_extension e ON (refclassid, refobjid) = (e.tableoid, e.oid)
    WHERE extname = 'connotation' AND deptype = 'e'
  ), privilege AS (
    SELECT grantee, substr(proname, length('connotation_') + 1) AS name
    FROM pg_proc p JOIN member ON (classid, objid) = (p.tableoid, p.oid), aclexplode(proacl)
    WHERE grantee <> proowner
    UNION
    SELECT grantee, 'pages'
    FROM pg_class c JOIN member ON (classid, objid) = (c.tableoid, c.oid), aclexplode(relacl)
    WHERE relname = 'connotation_pages' AND privilege_type = 'SELECT' AND grantee <> relowner
  ), recorded AS (
    SELECT grantee, attname::text AS level
    FROM pg_attribute JOIN member ON (classid, objid) = ('pg_class'::regclass, attrelid), aclexplode(attacl)
    WHERE privilege_type = 'REFERENCES' AND attname IN ('classify', 'inspect', 'train', 'manage')
  ), implied AS (
    -- A level is implied only by a privilege that already reveals or changes as much.
    SELECT grantee, name, CASE
      WHEN name IN ('classify', 'probability', 'predict', 'tokens', 'explain', 'evaluate', 'report',
                    'confusion', 'thresholds', 'cross_validate', 'auto_label') THEN 'classify'
      WHEN name IN ('lookup', 'top_tokens', 'export', 'model_counts', 'pages') THEN 'inspect'
      WHEN name IN ('train', 'untrain', 'train_from', 'tally', 'load_starter', 'auto_train') THEN 'train'
      WHEN name = 'grant' THEN 'manage' END AS level
    FROM privilege
    WHERE grantee <> 'pg_database_owner'::regrole
  ), role AS (
    SELECT grantee, array_agg(level) FILTER (WHERE level IS NOT NULL) AS levels, array_agg(name) AS names
    FROM implied GROUP BY grantee
  )
  SELECT jsonb_agg(jsonb_build_object(
           'role', CASE grantee WHEN 0 THEN 'public' ELSE pg_get_userbyid(grantee) END,
           'levels', ARRAY(
             SELECT DISTINCT level FROM unnest(levels) level
             WHERE (grantee, level) IN (TABLE recorded)
                OR NOT (level <> 'manage' AND 'manage' = ANY (levels) OR
                        level = 'classify' AND levels && '{inspect,train}')),
           'lost', ARRAY(
             SELECT 'connotation_' || name FROM unnest(names) name
             WHERE NOT coalesce(levels, '{}') && '{manage}'
               AND (name IN ('fit', 'create', 'alter', 'reset', 'drop', 'prune', 'compact', 'import', 'revoke') OR
                    name IN ('model_summary', 'model_labels', 'trigger_list') AND NOT coalesce(levels, '{}') && '{inspect}')
             ORDER BY 1)))
  INTO grants FROM role;
  PERFORM set_config('connotation_update.grants', coalesce(grants, '[]')::text, true),
          set_config('search_path', caller_path, true);
END
$$;

DROP EVENT TRIGGER connotation_adopt_grants;
DROP EVENT TRIGGER connotation_return_grants;
DROP FUNCTION connotation_adopt_grants();

-- Every function is bound to a new C symbol; src/extension/api/symbols_0_1.cpp says why.

-- Training

CREATE OR REPLACE FUNCTION connotation_train(body text, label text, model text DEFAULT 'default')
  RETURNS integer
  AS 'MODULE_PATHNAME', 'connotation_train_0_2' LANGUAGE c COST 200;
COMMENT ON FUNCTION connotation_train(text, text, text) IS
  'Trains on a labelled text, and returns its number of words. Needs train access.';

CREATE OR REPLACE FUNCTION connotation_untrain(body text, label text, model text DEFAULT 'default')
  RETURNS integer
  AS 'MODULE_PATHNAME', 'connotation_untrain_0_2' LANGUAGE c COST 500;

-- An untyped literal or NULL still resolves to the overloads with text, the preferred string type.
CREATE FUNCTION connotation_train(body text, labels text[], model text DEFAULT 'default')
  RETURNS integer
  AS 'MODULE_PATHNAME', 'connotation_train_0_2' LANGUAGE c COST 200;
COMMENT ON FUNCTION connotation_train(text, text[], text) IS
  'Trains on a text with any number of labels, and returns its number of words. Needs train access.';

CREATE FUNCTION connotation_untrain(body text, labels text[], model text DEFAULT 'default')
  RETURNS integer
  AS 'MODULE_PATHNAME', 'connotation_untrain_0_2' LANGUAGE c COST 500;
COMMENT ON FUNCTION connotation_untrain(text, text[], text) IS
  'Undoes the training of a text with these labels, and returns its number of words. Needs train '
  'access.';

CREATE OR REPLACE FUNCTION connotation_train_from(query text, model text DEFAULT 'default')
  RETURNS bigint
  AS 'MODULE_PATHNAME', 'connotation_train_from_0_2' LANGUAGE c;
COMMENT ON FUNCTION connotation_train_from(text, text) IS
  'Trains on the (body, label) rows of a query, in parallel if it can, and returns their number. '
  'Needs train access.';

DROP FUNCTION connotation_fit(text, text);
CREATE FUNCTION connotation_fit(
    query text, model text DEFAULT 'default', embeddings text DEFAULT NULL,
    unlabelled_query text DEFAULT NULL, class_weight text DEFAULT NULL, replace boolean DEFAULT false)
  RETURNS bigint
  AS 'MODULE_PATHNAME', 'connotation_fit_0_2' LANGUAGE c;
COMMENT ON FUNCTION connotation_fit(text, text, text, text, text, boolean) IS
  'Fits more accurate weights to the (body, label) rows of a query, and returns their number. '
  'Needs manage access.';

CREATE OR REPLACE FUNCTION connotation_load_starter(model text DEFAULT 'default')
  RETURNS bigint
  AS 'MODULE_PATHNAME', 'connotation_load_starter_0_2' LANGUAGE c;
COMMENT ON FUNCTION connotation_load_starter(text) IS
  'Trains on the model-written English starter corpus, once, and returns its number of texts. '
  'Needs train access.';

CREATE OR REPLACE FUNCTION connotation_tally_step(internal, text, text, text)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'connotation_tally_step_0_2' LANGUAGE c STABLE PARALLEL SAFE COST 200;

CREATE OR REPLACE FUNCTION connotation_tally_combine(internal, internal)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'connotation_tally_combine_0_2' LANGUAGE c STABLE PARALLEL SAFE;

CREATE OR REPLACE FUNCTION connotation_tally_serialize(internal)
  RETURNS bytea
  AS 'MODULE_PATHNAME', 'connotation_tally_serialize_0_2' LANGUAGE c STRICT STABLE PARALLEL SAFE;

CREATE OR REPLACE FUNCTION connotation_tally_deserialize(bytea, internal)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'connotation_tally_deserialize_0_2' LANGUAGE c STRICT STABLE PARALLEL SAFE;

CREATE FUNCTION connotation_count_serialize(internal)
  RETURNS bytea
  AS 'MODULE_PATHNAME' LANGUAGE c STRICT STABLE PARALLEL SAFE;
COMMENT ON FUNCTION connotation_count_serialize(internal) IS
  'Internal: part of connotation_train_from.';

CREATE FUNCTION connotation_count_deserialize(bytea, internal)
  RETURNS internal
  AS 'MODULE_PATHNAME' LANGUAGE c STRICT STABLE PARALLEL SAFE;
COMMENT ON FUNCTION connotation_count_deserialize(bytea, internal) IS
  'Internal: part of connotation_train_from.';

CREATE AGGREGATE connotation_count(body text, label text, model text) (
  SFUNC = connotation_tally_step,
  STYPE = internal,
  SSPACE = 16777216,
  COMBINEFUNC = connotation_tally_combine,
  SERIALFUNC = connotation_count_serialize,
  DESERIALFUNC = connotation_count_deserialize,
  FINALFUNC = connotation_count_serialize,
  FINALFUNC_MODIFY = READ_WRITE,
  PARALLEL = SAFE
);
COMMENT ON AGGREGATE connotation_count(text, text, text) IS
  'Internal: part of connotation_train_from.';

CREATE FUNCTION connotation_tally_step(internal, text, text[], text)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'connotation_tally_step_0_2' LANGUAGE c STABLE PARALLEL SAFE COST 200;
COMMENT ON FUNCTION connotation_tally_step(internal, text, text[], text) IS
  'Internal: part of connotation_tally.';

CREATE AGGREGATE connotation_tally(body text, labels text[], model text) (
  SFUNC = connotation_tally_step,
  STYPE = internal,
  SSPACE = 16777216,
  COMBINEFUNC = connotation_tally_combine,
  SERIALFUNC = connotation_tally_serialize,
  DESERIALFUNC = connotation_tally_deserialize,
  FINALFUNC = connotation_tally_serialize,
  PARALLEL = SAFE
);
COMMENT ON AGGREGATE connotation_tally(text, text[], text) IS
  'Counts texts with any number of labels, changing nothing, for connotation_import to add. Needs '
  'train access.';

-- Classifying

CREATE OR REPLACE FUNCTION connotation_classify(
    body text, model text DEFAULT 'default', threshold float8 DEFAULT NULL)
  RETURNS text
  AS 'MODULE_PATHNAME', 'connotation_classify_0_2' LANGUAGE c STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION connotation_classify(text, text, float8) IS
  'A text''s label, or NULL below the threshold. A threshold of 0 gives the top label. Needs '
  'classify access.';

CREATE FUNCTION connotation_classify_multi(
    body text, model text DEFAULT 'default', threshold float8 DEFAULT NULL)
  RETURNS text[]
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION connotation_classify_multi(text, text, float8) IS
  'The labels of a text that reach their thresholds, most probable first. Needs classify access.';

CREATE OR REPLACE FUNCTION connotation_probability(body text, label text, model text DEFAULT 'default')
  RETURNS float8
  AS 'MODULE_PATHNAME', 'connotation_probability_0_2' LANGUAGE c STABLE PARALLEL SAFE COST 100;

CREATE OR REPLACE FUNCTION connotation_predict(body text, model text DEFAULT 'default')
  RETURNS TABLE (label text, probability float8)
  AS 'MODULE_PATHNAME', 'connotation_predict_0_2' LANGUAGE c STABLE PARALLEL SAFE COST 200 ROWS 4;

-- A default for `model` needs one for top_k, which would make every call without top_k ambiguous.
-- The second overload serves a call that omits the model.
CREATE FUNCTION connotation_predict(body text, model text, top_k integer)
  RETURNS TABLE (label text, probability float8)
  AS 'MODULE_PATHNAME', 'connotation_predict_top_k' LANGUAGE c STABLE PARALLEL SAFE COST 200 ROWS 2;
COMMENT ON FUNCTION connotation_predict(text, text, integer) IS
  'A text''s top_k most probable labels. Needs classify access.';

CREATE FUNCTION connotation_predict(body text, top_k integer)
  RETURNS TABLE (label text, probability float8)
  AS 'MODULE_PATHNAME', 'connotation_predict_default_top_k' LANGUAGE c
  STABLE PARALLEL SAFE COST 200 ROWS 2;
COMMENT ON FUNCTION connotation_predict(text, integer) IS
  'A text''s top_k most probable labels under the default model. Needs classify access.';

-- Inspecting and evaluating

CREATE OR REPLACE FUNCTION connotation_tokens(body text, model text DEFAULT 'default')
  RETURNS text[]
  AS 'MODULE_PATHNAME', 'connotation_tokens_0_2' LANGUAGE c STABLE PARALLEL SAFE COST 100;

CREATE OR REPLACE FUNCTION connotation_explain(body text, model text DEFAULT 'default')
  RETURNS TABLE (token text, kind text, label text, weight float8, bar text)
  AS 'MODULE_PATHNAME', 'connotation_explain_0_2' LANGUAGE c
  STABLE PARALLEL SAFE COST 2000 ROWS 100;

CREATE OR REPLACE FUNCTION connotation_top_tokens(
    label text, model text DEFAULT 'default', n integer DEFAULT 20)
  RETURNS TABLE (token text, kind text, count bigint, weight float8, bar text)
  AS 'MODULE_PATHNAME', 'connotation_top_tokens_0_2' LANGUAGE c
  STABLE PARALLEL SAFE COST 100000 ROWS 20;
COMMENT ON FUNCTION connotation_top_tokens(text, text, integer) IS
  'The frequent tokens with the highest weights for a label. Needs inspect access.';

CREATE OR REPLACE FUNCTION connotation_lookup(token text, model text DEFAULT 'default')
  RETURNS TABLE (model text, token text, kind text, label text, count bigint)
  AS 'MODULE_PATHNAME', 'connotation_lookup_0_2' LANGUAGE c STABLE PARALLEL SAFE COST 2000 ROWS 4;

CREATE OR REPLACE FUNCTION connotation_evaluate(
    query text, model text DEFAULT 'default', threshold float8 DEFAULT NULL)
  RETURNS TABLE (texts bigint, accuracy float8, macro_f1 float8, coverage float8,
                 "precision" float8, calibration_error float8)
  AS 'MODULE_PATHNAME', 'connotation_evaluate_0_2' LANGUAGE c STABLE COST 100000 ROWS 1;
COMMENT ON FUNCTION connotation_evaluate(text, text, float8) IS
  'Evaluates a model on the (body, label) rows of a query. Needs classify access.';

CREATE FUNCTION connotation_evaluate_multi(
    query text, model text DEFAULT 'default', threshold float8 DEFAULT NULL)
  RETURNS TABLE (texts bigint, micro_f1 float8, macro_f1 float8, exact_match float8)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE COST 100000 ROWS 1;
COMMENT ON FUNCTION connotation_evaluate_multi(text, text, float8) IS
  'Evaluates a multi-label model on the (body, labels) rows of a query. Needs classify access.';

CREATE OR REPLACE FUNCTION connotation_report(query text, model text DEFAULT 'default')
  RETURNS TABLE (label text, texts bigint, "precision" float8, recall float8, f1 float8)
  AS 'MODULE_PATHNAME', 'connotation_report_0_2' LANGUAGE c STABLE COST 100000 ROWS 4;
COMMENT ON FUNCTION connotation_report(text, text) IS
  'Precision, recall and F1 of each label on the (body, label) rows of a query. Needs classify '
  'access.';

CREATE OR REPLACE FUNCTION connotation_confusion(query text, model text DEFAULT 'default')
  RETURNS TABLE (actual text, predicted text, texts bigint)
  AS 'MODULE_PATHNAME', 'connotation_confusion_0_2' LANGUAGE c STABLE COST 100000 ROWS 16;
COMMENT ON FUNCTION connotation_confusion(text, text) IS
  'Counts the (body, label) rows of a query by actual and predicted label. Needs classify access.';

CREATE OR REPLACE FUNCTION connotation_thresholds(query text, model text DEFAULT 'default')
  RETURNS TABLE (threshold float8, coverage float8, "precision" float8, coverage_bar text,
                 precision_bar text)
  AS 'MODULE_PATHNAME', 'connotation_thresholds_0_2' LANGUAGE c STABLE COST 100000 ROWS 12;

CREATE FUNCTION connotation_thresholds(query text, model text, label text)
  RETURNS TABLE (threshold float8, texts bigint, "precision" float8, recall float8,
                 precision_bar text, recall_bar text, min_precision float8, correct bigint)
  AS 'MODULE_PATHNAME', 'connotation_label_curve' LANGUAGE c STABLE COST 100000 ROWS 26;
COMMENT ON FUNCTION connotation_thresholds(text, text, text) IS
  'The precision and recall of one label at several thresholds, on the (body, label) rows of a '
  'query. Needs classify access.';

CREATE OR REPLACE FUNCTION connotation_cross_validate(
    query text, model text DEFAULT 'default', folds integer DEFAULT 5, fit boolean DEFAULT false)
  RETURNS TABLE (texts bigint, accuracy float8, macro_f1 float8, coverage float8,
                 "precision" float8, calibration_error float8)
  AS 'MODULE_PATHNAME', 'connotation_cross_validate_0_2' LANGUAGE c STABLE COST 100000 ROWS 1;
COMMENT ON FUNCTION connotation_cross_validate(text, text, integer, boolean) IS
  'Evaluates a model''s settings on held-out folds of the (body, label) rows of a query, changing'
  ' nothing. Needs classify access.';

CREATE FUNCTION connotation_cross_validate_multi(
    query text, model text DEFAULT 'default', folds integer DEFAULT 5, fit boolean DEFAULT false)
  RETURNS TABLE (texts bigint, micro_f1 float8, macro_f1 float8, exact_match float8)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE COST 100000 ROWS 1;
COMMENT ON FUNCTION connotation_cross_validate_multi(text, text, integer, boolean) IS
  'Evaluates a multi-label model''s settings on held-out folds of the (body, labels) rows of a '
  'query, changing nothing. Needs classify access.';

-- Raw text and sentiment

CREATE FUNCTION connotation_preprocess(body text, model text DEFAULT 'default')
  RETURNS text
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION connotation_preprocess(text, text) IS
  'A text after the model''s preprocessing, as the tokenizer gets it. Needs classify access.';

CREATE FUNCTION connotation_score(body text, model text DEFAULT 'default')
  RETURNS float8
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION connotation_score(text, text) IS
  'A text''s sentiment from -1 to 1: the probability of the positive label minus that of the '
  'negative one. Needs classify access.';

CREATE FUNCTION connotation_sentences(
    body text, model text DEFAULT 'default', threshold float8 DEFAULT NULL)
  RETURNS TABLE (ordinal integer, sentence text, label text, probability float8)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 500 ROWS 5;
COMMENT ON FUNCTION connotation_sentences(text, text, float8) IS
  'Classifies each sentence of a text. Needs classify access.';

CREATE FUNCTION connotation_starter_texts()
  RETURNS TABLE (body text, label text)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 10000 ROWS 30000;
COMMENT ON FUNCTION connotation_starter_texts() IS
  'The model-written and model-labelled English starter corpus. Needs no access.';

-- Models

-- Each new smallint holds one more than its value, or 0 if it is not set. A call that is still running
-- in the 0.1.0 library fills the new columns with zero bytes, so they must be passed by value.
ALTER TABLE connotation_settings
  ADD preprocess smallint NOT NULL DEFAULT 0,
  ADD positive_label smallint NOT NULL DEFAULT 0,
  ADD negative_label smallint NOT NULL DEFAULT 0,
  ADD multi_label boolean NOT NULL DEFAULT false,
  ADD neutral_label smallint NOT NULL DEFAULT 0,
  ADD threshold_digest bigint NOT NULL DEFAULT 0;

DROP FUNCTION connotation_create(text, text[], text, text, float8, text[], text[]);
CREATE FUNCTION connotation_create(
    model text, labels text[] DEFAULT '{+,-,0,u}', method text DEFAULT 'bayes',
    locale text DEFAULT NULL, threshold float8 DEFAULT NULL, negators text[] DEFAULT NULL,
    shifters text[] DEFAULT NULL, preprocess text[] DEFAULT NULL, positive_label text DEFAULT NULL,
    negative_label text DEFAULT NULL, multi_label boolean DEFAULT false, if_not_exists boolean DEFAULT false)
  RETURNS void
  AS 'MODULE_PATHNAME', 'connotation_create_0_2' LANGUAGE c;
COMMENT ON FUNCTION connotation_create(
    text, text[], text, text, float8, text[], text[], text[], text, text, boolean, boolean) IS
  'Creates a model, by default with the method bayes. Needs manage access.';

DROP FUNCTION connotation_alter(text, float8, text[]);
CREATE FUNCTION connotation_alter(
    model text, threshold float8 DEFAULT NULL, add_labels text[] DEFAULT NULL,
    preprocess text[] DEFAULT NULL, label_thresholds jsonb DEFAULT NULL, rename_labels jsonb DEFAULT NULL,
    drop_labels text[] DEFAULT NULL, rename_to text DEFAULT NULL)
  RETURNS void
  AS 'MODULE_PATHNAME', 'connotation_alter_0_2' LANGUAGE c;
COMMENT ON FUNCTION connotation_alter(text, float8, text[], text[], jsonb, jsonb, text[], text) IS
  'Changes a model''s name, labels or thresholds, or the preprocessing of an empty model. Needs '
  'manage access.';

CREATE OR REPLACE FUNCTION connotation_reset(model text)
  RETURNS void
  AS 'MODULE_PATHNAME', 'connotation_reset_0_2' LANGUAGE c;
COMMENT ON FUNCTION connotation_reset(text) IS
  'Deletes a model''s counts and fitted weights, and keeps its settings. Needs manage access.';

DROP FUNCTION connotation_drop(text);
CREATE FUNCTION connotation_drop(model text, if_exists boolean DEFAULT false)
  RETURNS void
  AS 'MODULE_PATHNAME', 'connotation_drop_0_2' LANGUAGE c;
COMMENT ON FUNCTION connotation_drop(text, boolean) IS
  'Removes a model and its grants. The default model returns to its built-in settings. Needs '
  'manage access.';

CREATE OR REPLACE FUNCTION connotation_prune(model text, min_count integer DEFAULT 2)
  RETURNS bigint
  AS 'MODULE_PATHNAME', 'connotation_prune_0_2' LANGUAGE c;

CREATE OR REPLACE FUNCTION connotation_compact(model text DEFAULT 'default')
  RETURNS void
  AS 'MODULE_PATHNAME', 'connotation_compact_0_2' LANGUAGE c;

CREATE OR REPLACE FUNCTION connotation_export(model text DEFAULT 'default')
  RETURNS bytea
  AS 'MODULE_PATHNAME', 'connotation_export_0_2' LANGUAGE c STABLE PARALLEL SAFE COST 100000;

CREATE OR REPLACE FUNCTION connotation_import(data bytea, model text DEFAULT 'default', mode text DEFAULT NULL)
  RETURNS void
  AS 'MODULE_PATHNAME', 'connotation_import_0_2' LANGUAGE c;

CREATE OR REPLACE FUNCTION connotation_model_names()
  RETURNS TABLE (model text)
  AS 'MODULE_PATHNAME', 'connotation_model_names_0_2' LANGUAGE c STABLE PARALLEL SAFE ROWS 3;

CREATE OR REPLACE FUNCTION connotation_model_summary(text)
  RETURNS TABLE (method text, locale text, labels text[], threshold float8, texts bigint,
                 fitted boolean, bytes bigint)
  AS 'MODULE_PATHNAME', 'connotation_model_summary_0_2' LANGUAGE c
  STABLE PARALLEL SAFE COST 1000 ROWS 1;

CREATE OR REPLACE FUNCTION connotation_model_labels(text)
  RETURNS TABLE (label text, texts bigint, tokens bigint)
  AS 'MODULE_PATHNAME', 'connotation_model_labels_0_2' LANGUAGE c
  STABLE PARALLEL SAFE COST 1000 ROWS 4;

CREATE OR REPLACE FUNCTION connotation_model_counts(text)
  RETURNS TABLE (model text, token text, kind text, label text, count bigint)
  AS 'MODULE_PATHNAME', 'connotation_model_counts_0_2' LANGUAGE c
  STABLE PARALLEL SAFE COST 100000 ROWS 10000;

-- In a select list, unlike in FROM, a function's rows are returned as it produces them.
CREATE OR REPLACE VIEW connotation_counts AS
  SELECT model, (counts).token, (counts).kind, (counts).label, (counts).count
  FROM (SELECT model, connotation_model_counts(model) AS counts FROM connotation_model_names()) c;

CREATE FUNCTION connotation_model_options(text)
  RETURNS TABLE (preprocess text[], multi_label boolean, label_thresholds jsonb, embeddings text,
                 fitted_at timestamptz, texts_since_fit bigint, validation_accuracy float8,
                 positive_label text, negative_label text, fitted_thresholds jsonb)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 100 ROWS 1;
COMMENT ON FUNCTION connotation_model_options(text) IS
  'Internal: part of connotation_models.';

CREATE OR REPLACE VIEW connotation_models AS
  SELECT m.model, d.method, d.locale, d.labels, d.threshold, d.texts, d.fitted, d.bytes, o.*
  FROM connotation_model_names() m, connotation_model_summary(m.model) d,
       connotation_model_options(m.model) o;

COMMENT ON VIEW connotation_labels IS
  'How many texts and tokens each label was trained on. Needs inspect access.';

CREATE FUNCTION connotation_cache_list()
  RETURNS TABLE (model text, shared_bytes bigint, private_bytes bigint, loaded boolean)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL RESTRICTED ROWS 10;
COMMENT ON FUNCTION connotation_cache_list() IS
  'Internal: part of connotation_cache.';

CREATE VIEW connotation_cache AS SELECT * FROM connotation_cache_list();
COMMENT ON VIEW connotation_cache IS
  'The memory that each cached model takes in the server and in this connection. '
  'Needs inspect access.';

-- Choosing rows to label

CREATE FUNCTION connotation_suggest(
    query text, model text DEFAULT 'default', n integer DEFAULT 20, embeddings text DEFAULT NULL)
  RETURNS TABLE (id text, body text, predicted text, margin float8)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE COST 100000 ROWS 20;
COMMENT ON FUNCTION connotation_suggest(text, text, integer, text) IS
  'The (id, body) rows of a query that are most useful to label next. Needs classify access.';

CREATE FUNCTION connotation_find_mislabels(
    query text, model text DEFAULT 'default', folds integer DEFAULT 5, fit boolean DEFAULT NULL,
    embeddings text DEFAULT NULL)
  RETURNS TABLE (id text, body text, label text, predicted text, probability float8,
                 label_probability float8)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE COST 100000 ROWS 100;
COMMENT ON FUNCTION connotation_find_mislabels(text, text, integer, boolean, text) IS
  'The (id, body, label) rows of a query whose out-of-fold prediction disagrees, likeliest error '
  'first. Needs classify access.';

-- Embedding sets

CREATE TABLE connotation_vectors (
  name text COLLATE pg_catalog."C",
  page bigint,
  data bytea NOT NULL,
  PRIMARY KEY (name, page)
) USING heap;
ALTER TABLE connotation_vectors ALTER data SET STORAGE EXTERNAL;
COMMENT ON TABLE connotation_vectors IS
  'Internal: the packed vectors of each embedding set. Read the view connotation_embeddings.';
SELECT pg_catalog.pg_extension_config_dump('connotation_vectors', '');

CREATE FUNCTION connotation_load_embeddings(query text, name text DEFAULT 'default')
  RETURNS bigint
  AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION connotation_load_embeddings(text, text) IS
  'Stores the (token, vector) rows of a query as an embedding set, and returns their number. Needs '
  'manage access to all models.';

CREATE FUNCTION connotation_drop_embeddings(name text)
  RETURNS void
  AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION connotation_drop_embeddings(text) IS
  'Removes an embedding set. Models that were fitted with it keep working. Needs manage access to '
  'all models.';

CREATE FUNCTION connotation_embedding_list()
  RETURNS TABLE (name text, tokens bigint, dimensions integer, bytes bigint)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE ROWS 2;
COMMENT ON FUNCTION connotation_embedding_list() IS
  'Internal: part of connotation_embeddings.';

CREATE VIEW connotation_embeddings AS SELECT * FROM connotation_embedding_list();
COMMENT ON VIEW connotation_embeddings IS
  'The embedding sets and their sizes. Needs classify access to any model.';

-- Triggers

DROP FUNCTION connotation_auto_label(regclass, text, text, text, float8, text);
CREATE FUNCTION connotation_auto_label(
    relation regclass, body_column text DEFAULT NULL, label_column text DEFAULT NULL,
    model text DEFAULT 'default', threshold float8 DEFAULT NULL, probability_column text DEFAULT NULL,
    overwrite boolean DEFAULT false, body_expression text DEFAULT NULL, model_column text DEFAULT NULL)
  RETURNS void
  AS 'MODULE_PATHNAME', 'connotation_auto_label_0_2' LANGUAGE c;
COMMENT ON FUNCTION connotation_auto_label(
    regclass, text, text, text, float8, text, boolean, text, text) IS
  'Labels a table''s rows as they are inserted, and when their text changes. Needs classify access.';

DROP FUNCTION connotation_auto_train(regclass, text, text, text);
CREATE FUNCTION connotation_auto_train(
    relation regclass, body_column text DEFAULT NULL, label_column text DEFAULT NULL,
    model text DEFAULT 'default', body_expression text DEFAULT NULL, model_column text DEFAULT NULL)
  RETURNS bigint
  AS 'MODULE_PATHNAME', 'connotation_auto_train_0_2' LANGUAGE c;
COMMENT ON FUNCTION connotation_auto_train(regclass, text, text, text, text, text) IS
  'Trains a model on a table''s labelled rows, returns their number, and keeps it in sync with the '
  'table. Needs train access.';

CREATE PROCEDURE connotation_backfill(
    relation regclass, label_column text, batch_size integer DEFAULT 10000,
    relabel boolean DEFAULT false)
  AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON PROCEDURE connotation_backfill(regclass, text, integer, boolean) IS
  'Labels the existing rows of an auto-labelled table, and commits each batch. Needs no access, but '
  'the caller must be able to update the table.';

CREATE FUNCTION connotation_refresh(model text DEFAULT 'default')
  RETURNS bigint
  AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION connotation_refresh(text) IS
  'Counts an auto-trained model''s table again, keeps its other training, refits it if it was '
  'fitted, and returns the table''s number of texts. Needs manage access.';

CREATE FUNCTION connotation_import_fit(data bytea, model text DEFAULT 'default')
  RETURNS void
  AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION connotation_import_fit(bytea, text) IS
  'Replaces a model''s fitted weights with those of an export, and keeps its counts. Needs manage '
  'access.';

CREATE OR REPLACE FUNCTION connotation_detach(relation regclass, label_column text DEFAULT NULL)
  RETURNS void
  AS 'MODULE_PATHNAME', 'connotation_detach_0_2' LANGUAGE c;
COMMENT ON FUNCTION connotation_detach(regclass, text) IS
  'Removes a table''s connotation triggers. Needs no access, but the caller must own the table.';

CREATE OR REPLACE FUNCTION connotation_label_row()
  RETURNS trigger
  AS 'MODULE_PATHNAME', 'connotation_label_row_0_2' LANGUAGE c;

CREATE OR REPLACE FUNCTION connotation_learn_row()
  RETURNS trigger
  AS 'MODULE_PATHNAME', 'connotation_learn_row_0_2' LANGUAGE c;

CREATE OR REPLACE FUNCTION connotation_trigger_list()
  RETURNS TABLE (relation regclass, action text, body_column text, label_column text, model text,
                 threshold float8, probability_column text)
  AS 'MODULE_PATHNAME', 'connotation_trigger_list_0_2' LANGUAGE c STABLE PARALLEL SAFE ROWS 3;

CREATE FUNCTION connotation_trigger_details()
  RETURNS TABLE (relation regclass, action text, body_column text, label_column text, model text,
                 threshold float8, probability_column text, body_expression text, model_column text,
                 overwrite boolean, trigger_id oid)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE ROWS 3;
COMMENT ON FUNCTION connotation_trigger_details() IS
  'Internal: part of connotation_triggers.';

-- This scans a source table, so it is separate, and runs only for a query that uses the status.
CREATE FUNCTION connotation_trigger_status(trigger_id oid)
  RETURNS text
  AS 'MODULE_PATHNAME' LANGUAGE c STRICT STABLE COST 100000;
COMMENT ON FUNCTION connotation_trigger_status(oid) IS
  'Internal: part of connotation_triggers.';

CREATE OR REPLACE VIEW connotation_triggers AS
  SELECT relation, action, body_column, label_column, model, threshold, probability_column,
         body_expression, model_column, overwrite, connotation_trigger_status(trigger_id) AS status
  FROM connotation_trigger_details();
COMMENT ON VIEW connotation_triggers IS
  'The tables that are auto-labelled or that auto-train a model. Needs inspect access.';

CREATE FUNCTION connotation_adopt_triggers() RETURNS void AS 'MODULE_PATHNAME' LANGUAGE c;
SELECT connotation_adopt_triggers();
DROP FUNCTION connotation_adopt_triggers();

DROP EVENT TRIGGER connotation_check_alter;
DROP EVENT TRIGGER connotation_check_type;
DROP EVENT TRIGGER connotation_check_rewrite;
DROP EVENT TRIGGER connotation_check_drop;
DROP FUNCTION connotation_check_ddl();

CREATE FUNCTION connotation_follow_ddl()
  RETURNS event_trigger
  AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION connotation_follow_ddl() IS
  'Internal: keeps triggers and auto-trained models in sync with changes to their tables.';

CREATE EVENT TRIGGER connotation_ddl_start ON ddl_command_start
  WHEN TAG IN ('ALTER TABLE', 'ALTER TYPE', 'DROP TABLE', 'DROP SCHEMA', 'DROP OWNED', 'GRANT')
  EXECUTE FUNCTION connotation_follow_ddl();
COMMENT ON EVENT TRIGGER connotation_ddl_start IS
  'Internal: untrains the rows that a command changes or drops without firing a trigger, and keeps '
  'the extension''s tables out of a GRANT on a whole schema.';

-- The commands for views can rename a table's column too. Those for other objects can rename what
-- a body_expression names.
CREATE EVENT TRIGGER connotation_ddl_end ON ddl_command_end
  WHEN TAG IN ('ALTER TABLE', 'ALTER FOREIGN TABLE', 'ALTER VIEW', 'ALTER MATERIALIZED VIEW',
               'ALTER TYPE', 'ALTER DOMAIN', 'ALTER FUNCTION', 'ALTER ROUTINE', 'ALTER OPERATOR',
               'ALTER COLLATION', 'ALTER TEXT SEARCH CONFIGURATION', 'ALTER TEXT SEARCH DICTIONARY',
               'ALTER SCHEMA', 'ALTER EXTENSION', 'CREATE TABLE', 'CREATE TABLE AS',
               'CREATE FOREIGN TABLE', 'CREATE SCHEMA', 'CREATE TRIGGER')
  EXECUTE FUNCTION connotation_follow_ddl();
COMMENT ON EVENT TRIGGER connotation_ddl_end IS
  'Internal: follows renamed columns and changed partitions, and checks access for new triggers.';

-- Access. src/extension/access/grant_table.hpp describes how grants are stored.

CREATE TYPE connotation_role;
CREATE FUNCTION connotation_role_in(cstring)
  RETURNS connotation_role
  AS 'MODULE_PATHNAME' LANGUAGE c STRICT STABLE PARALLEL SAFE;
COMMENT ON FUNCTION connotation_role_in(cstring) IS 'Internal: part of connotation_role.';
CREATE FUNCTION connotation_role_out(connotation_role)
  RETURNS cstring
  AS 'MODULE_PATHNAME' LANGUAGE c STRICT STABLE PARALLEL SAFE;
COMMENT ON FUNCTION connotation_role_out(connotation_role) IS 'Internal: part of connotation_role.';
CREATE TYPE connotation_role (
  INPUT = connotation_role_in, OUTPUT = connotation_role_out, LIKE = pg_catalog.oid
);
COMMENT ON TYPE connotation_role IS
  'Internal: like regrole, but a dump of it can be restored where the role does not exist.';

ALTER TABLE connotation_access
  ADD model text COLLATE pg_catalog."C",
  ADD id uuid,
  ADD role connotation_role,
  ADD PRIMARY KEY (model, id);
COMMENT ON TABLE connotation_access IS
  'Internal: grants, as rows and as column privileges. Read the view connotation_grants.';
SELECT pg_catalog.pg_extension_config_dump('connotation_access', '');

DROP FUNCTION connotation_grant(name, text);
CREATE FUNCTION connotation_grant(role name, access text, model text DEFAULT NULL)
  RETURNS void
  AS 'MODULE_PATHNAME', 'connotation_grant_0_2' LANGUAGE c;
COMMENT ON FUNCTION connotation_grant(name, text, text) IS
  'Gives a role classify, inspect, train or manage access to one model, or to all. Needs manage '
  'access.';

DROP FUNCTION connotation_revoke(name, text);
CREATE FUNCTION connotation_revoke(role name, access text, model text DEFAULT NULL)
  RETURNS void
  AS 'MODULE_PATHNAME', 'connotation_revoke_0_2' LANGUAGE c;
COMMENT ON FUNCTION connotation_revoke(name, text, text) IS
  'Takes back what connotation_grant gave. Needs manage access.';

CREATE FUNCTION connotation_grant_list()
  RETURNS TABLE (role text, access text, model text)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE ROWS 10;
COMMENT ON FUNCTION connotation_grant_list() IS
  'Internal: part of connotation_grants.';

CREATE VIEW connotation_grants AS SELECT * FROM connotation_grant_list();
COMMENT ON VIEW connotation_grants IS
  'The grants that apply to the current role, and those on the models that it may inspect. '
  'Needs no access.';

DROP FUNCTION connotation_mention_access(internal);

-- This block must stay last. The library checks access itself, so functions and views are open to
-- PUBLIC, and tables and the type are closed. These are the initial privileges, which pg_dump omits.
-- Users' access is then restored by connotation_grant, which keeps it out of pg_init_privs.
DO $$
DECLARE
  caller_path pg_catalog.text := pg_catalog.current_setting('search_path');
  member record;
  grantee pg_catalog.text;
  carried record;
BEGIN
  SET LOCAL search_path = pg_catalog, pg_temp;
  FOR member IN
    SELECT object.*
    FROM (SELECT tableoid, oid, 'ROUTINE ' || oid::regprocedure, false, proowner, proacl FROM pg_proc
          UNION ALL
          SELECT tableoid, oid, 'TYPE ' || oid::regtype, true, typowner, typacl FROM pg_type
          WHERE typname = 'connotation_role'
          UNION ALL
          SELECT tableoid, oid, 'TABLE ' || oid::regclass, relkind = 'r', relowner,
                 relacl || ARRAY(SELECT unnest(attacl) FROM pg_attribute WHERE attrelid = c.oid)
          FROM pg_class c
         ) AS object (classid, objid, name, is_closed, owner, acl)
      JOIN pg_depend USING (classid, objid)
    WHERE refclassid = 'pg_extension'::regclass AND deptype = 'e'
      AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'connotation')
  LOOP
    FOR grantee IN
      SELECT DISTINCT CASE item.grantee WHEN 0 THEN 'PUBLIC' ELSE item.grantee::regrole::text END
      FROM aclexplode(nullif(member.acl, '{}')) item WHERE item.grantee <> member.owner
    LOOP
      EXECUTE format('REVOKE ALL ON %s FROM %s CASCADE', member.name, grantee);
    END LOOP;
    IF member.is_closed THEN
      -- The REVOKE records the new owner's default privileges as the initial ones.
      EXECUTE format('ALTER %s OWNER TO pg_database_owner', member.name);
      EXECUTE format('REVOKE ALL ON %s FROM PUBLIC', member.name);
    ELSE
      EXECUTE format('GRANT %s ON %s TO PUBLIC',
                     CASE member.classid WHEN 'pg_proc'::regclass THEN 'EXECUTE' ELSE 'SELECT' END, member.name);
    END IF;
  END LOOP;

  FOR carried IN
    SELECT * FROM jsonb_to_recordset(current_setting('connotation_update.grants')::jsonb)
      AS (role name, levels text[], lost text[])
  LOOP
    EXECUTE format('SELECT %s.connotation_grant($1, level, NULL::text) FROM unnest($2) level',
                   (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'connotation'))
      USING carried.role, carried.levels;
    IF carried.lost <> '{}' THEN
      RAISE WARNING 'role "%" can no longer call %', carried.role, array_to_string(carried.lost, ', ')
        USING DETAIL = 'It had a plain GRANT, and the access level that includes it allows much more.',
              HINT = 'Grant that level with connotation_grant, for one model or for all.';
    END IF;
  END LOOP;
  PERFORM set_config('search_path', caller_path, true);
END
$$;
