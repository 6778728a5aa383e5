\echo Use "CREATE EXTENSION connotation" to load this file. \quit

-- Storage. The library reads and writes these tables directly, and relies on the order of their
-- columns and on their primary keys. docs/architecture.md describes what they hold. There are no
-- sequences, foreign keys or seeded rows, as each of those complicates a restore.
--
-- Commits leave dead rows at a rate that does not depend on a table's size, so the autovacuum
-- thresholds are fixed.

CREATE TABLE connotation_settings (
  model text COLLATE pg_catalog."C" PRIMARY KEY,
  method text NOT NULL,
  locale text,
  labels text[] NOT NULL,
  threshold float8 NOT NULL,
  negators text[],
  shifters text[]
) USING heap;
COMMENT ON TABLE connotation_settings IS
  'Internal: the settings of each model. Read the view connotation_models.';

CREATE TABLE connotation_segments (
  model text COLLATE pg_catalog."C",
  id uuid,
  format smallint NOT NULL,
  header bytea NOT NULL,
  PRIMARY KEY (model, id)
) USING heap WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 200,
                   vacuum_truncate = false);
COMMENT ON TABLE connotation_segments IS
  'Internal: the immutable parts that each model is the sum of.';

CREATE TABLE connotation_pages (
  segment uuid,
  last_key bigint,
  data bytea NOT NULL,
  PRIMARY KEY (segment, last_key)
) USING heap WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000,
                   toast_tuple_target = 8160);
ALTER TABLE connotation_pages ALTER data SET STORAGE EXTERNAL;
COMMENT ON TABLE connotation_pages IS
  'Internal: the packed counts of each segment. Read the view connotation_counts.';

CREATE UNLOGGED TABLE connotation_pending (
  xact bigint,
  model text COLLATE pg_catalog."C",
  seq bigint,
  label smallint NOT NULL,
  sign smallint NOT NULL,
  text bytea NOT NULL,
  spared bytea,
  PRIMARY KEY (xact, model, seq)
) USING heap WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000,
                   toast_tuple_target = 8160);
ALTER TABLE connotation_pending ALTER text SET STORAGE EXTERNAL, ALTER spared SET STORAGE EXTERNAL;
COMMENT ON TABLE connotation_pending IS
  'Internal: training that its own transaction has yet to pack into a segment.';

CREATE UNLOGGED TABLE connotation_drafts (
  LIKE connotation_pages INCLUDING INDEXES INCLUDING STORAGE
) USING heap WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000,
                   toast_tuple_target = 8160);
COMMENT ON TABLE connotation_drafts IS
  'Internal: the packed counts that a long transaction has yet to merge into a lasting segment.';

SELECT pg_catalog.pg_extension_config_dump('connotation_settings', '');
SELECT pg_catalog.pg_extension_config_dump('connotation_segments', '');
SELECT pg_catalog.pg_extension_config_dump('connotation_pages', '');

CREATE FUNCTION connotation_mention_access(internal)
  RETURNS internal
  AS 'MODULE_PATHNAME' LANGUAGE c STRICT STABLE PARALLEL SAFE;
COMMENT ON FUNCTION connotation_mention_access(internal) IS
  'Internal: names the access that a call needs, just before PostgreSQL refuses it.';

-- Learning

CREATE FUNCTION connotation_train(body text, label text, model text DEFAULT 'default')
  RETURNS integer
  AS 'MODULE_PATHNAME' LANGUAGE c COST 200 SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_train(text, text, text) IS
  'Learns a labelled text, and returns its number of words. Needs train access.';

CREATE FUNCTION connotation_untrain(body text, label text, model text DEFAULT 'default')
  RETURNS integer
  AS 'MODULE_PATHNAME' LANGUAGE c COST 500 SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_untrain(text, text, text) IS
  'Undoes connotation_train exactly. Needs train access.';

CREATE FUNCTION connotation_train_from(query text, model text DEFAULT 'default')
  RETURNS bigint
  AS 'MODULE_PATHNAME' LANGUAGE c SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_train_from(text, text) IS
  'Learns the (body, label) rows of a query, in parallel if it can, and returns their number. '
  'Needs train access.';

CREATE FUNCTION connotation_fit(query text, model text DEFAULT 'default')
  RETURNS bigint
  AS 'MODULE_PATHNAME' LANGUAGE c SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_fit(text, text) IS
  'Fits a more accurate layer of weights to the (body, label) rows of a query, and returns their '
  'number. Needs manage access.';

CREATE FUNCTION connotation_load_starter(model text DEFAULT 'default')
  RETURNS bigint
  AS 'MODULE_PATHNAME' LANGUAGE c SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_load_starter(text) IS
  'Learns the model-written English starter corpus, once, and returns its number of texts. Needs '
  'train access.';

CREATE FUNCTION connotation_tally_step(internal, text, text, text)
  RETURNS internal
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 200;
COMMENT ON FUNCTION connotation_tally_step(internal, text, text, text) IS
  'Internal: part of connotation_tally.';

CREATE FUNCTION connotation_tally_combine(internal, internal)
  RETURNS internal
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE;
COMMENT ON FUNCTION connotation_tally_combine(internal, internal) IS
  'Internal: part of connotation_tally.';

CREATE FUNCTION connotation_tally_serialize(internal)
  RETURNS bytea
  AS 'MODULE_PATHNAME' LANGUAGE c STRICT STABLE PARALLEL SAFE;
COMMENT ON FUNCTION connotation_tally_serialize(internal) IS
  'Internal: part of connotation_tally.';

CREATE FUNCTION connotation_tally_deserialize(bytea, internal)
  RETURNS internal
  AS 'MODULE_PATHNAME' LANGUAGE c STRICT STABLE PARALLEL SAFE;
COMMENT ON FUNCTION connotation_tally_deserialize(bytea, internal) IS
  'Internal: part of connotation_tally.';

CREATE AGGREGATE connotation_tally(body text, label text, model text) (
  SFUNC = connotation_tally_step,
  STYPE = internal,
  SSPACE = 16777216,
  COMBINEFUNC = connotation_tally_combine,
  SERIALFUNC = connotation_tally_serialize,
  DESERIALFUNC = connotation_tally_deserialize,
  FINALFUNC = connotation_tally_serialize,
  PARALLEL = SAFE
);
COMMENT ON AGGREGATE connotation_tally(text, text, text) IS
  'Counts labelled texts with a model''s settings, changing nothing, for connotation_import to '
  'add. Needs train access.';

-- Classifying

CREATE FUNCTION connotation_classify(
    body text, model text DEFAULT 'default', threshold float8 DEFAULT NULL)
  RETURNS text
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 100 SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_classify(text, text, float8) IS
  'A text''s label, or NULL when unsure. A threshold of 0 gives the best guess. Needs classify '
  'access.';

CREATE FUNCTION connotation_probability(body text, label text, model text DEFAULT 'default')
  RETURNS float8
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 100 SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_probability(text, text, text) IS
  'The probability that a text has a label. Needs classify access.';

CREATE FUNCTION connotation_predict(body text, model text DEFAULT 'default')
  RETURNS TABLE (label text, probability float8)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 200 ROWS 4
  SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_predict(text, text) IS
  'A text''s labels with their probabilities, most probable first. Needs classify access.';

-- Understanding and measuring

CREATE FUNCTION connotation_tokens(body text, model text DEFAULT 'default')
  RETURNS text[]
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 100 SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_tokens(text, text) IS
  'A text''s normalised words, emoji and emoticons, in order. Needs classify access.';

CREATE FUNCTION connotation_explain(body text, model text DEFAULT 'default')
  RETURNS TABLE (token text, kind text, label text, weight float8, bar text)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 2000 ROWS 100
  SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_explain(text, text) IS
  'The weights that add up to each label''s score for a text, strongest first. Needs classify '
  'access.';

CREATE FUNCTION connotation_top_tokens(
    label text, model text DEFAULT 'default', n integer DEFAULT 20)
  RETURNS TABLE (token text, kind text, count bigint, weight float8, bar text)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 100000 ROWS 20
  SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_top_tokens(text, text, integer) IS
  'The well-attested tokens that speak most clearly for a label. Needs inspect access.';

CREATE FUNCTION connotation_lookup(token text, model text DEFAULT 'default')
  RETURNS TABLE (model text, token text, kind text, label text, count bigint)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 2000 ROWS 4
  SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_lookup(text, text) IS
  'The rows of connotation_counts for one token, without a scan. Needs inspect access.';

-- These run a query of the caller's, which may be anything but parallel safe.

CREATE FUNCTION connotation_evaluate(
    query text, model text DEFAULT 'default', threshold float8 DEFAULT NULL)
  RETURNS TABLE (texts bigint, accuracy float8, macro_f1 float8, coverage float8,
                 "precision" float8, calibration_error float8)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE COST 100000 ROWS 1 SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_evaluate(text, text, float8) IS
  'Measures a model on the (body, label) rows of a query. Needs classify access.';

CREATE FUNCTION connotation_report(query text, model text DEFAULT 'default')
  RETURNS TABLE (label text, texts bigint, "precision" float8, recall float8, f1 float8)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE COST 100000 ROWS 4 SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_report(text, text) IS
  'Measures the best guesses for each label on the (body, label) rows of a query. Needs classify '
  'access.';

CREATE FUNCTION connotation_confusion(query text, model text DEFAULT 'default')
  RETURNS TABLE (actual text, predicted text, texts bigint)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE COST 100000 ROWS 16 SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_confusion(text, text) IS
  'Counts the (body, label) rows of a query by label and best guess. Needs classify access.';

CREATE FUNCTION connotation_thresholds(query text, model text DEFAULT 'default')
  RETURNS TABLE (threshold float8, coverage float8, "precision" float8, coverage_bar text,
                 precision_bar text)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE COST 100000 ROWS 12 SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_thresholds(text, text) IS
  'Coverage and precision at each threshold on the (body, label) rows of a query. Needs classify '
  'access.';

CREATE FUNCTION connotation_cross_validate(
    query text, model text DEFAULT 'default', folds integer DEFAULT 5, fit boolean DEFAULT false)
  RETURNS TABLE (texts bigint, accuracy float8, macro_f1 float8, coverage float8,
                 "precision" float8, calibration_error float8)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE COST 100000 ROWS 1 SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_cross_validate(text, text, integer, boolean) IS
  'Measures a model''s settings on held-out folds of the (body, label) rows of a query, changing '
  'nothing. Needs classify access.';

-- Models

CREATE FUNCTION connotation_create(
    model text, labels text[] DEFAULT '{+,-,0,u}', method text DEFAULT 'bayes',
    locale text DEFAULT NULL, threshold float8 DEFAULT 0.7, negators text[] DEFAULT NULL,
    shifters text[] DEFAULT NULL)
  RETURNS void
  AS 'MODULE_PATHNAME' LANGUAGE c SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_create(text, text[], text, text, float8, text[], text[]) IS
  'Creates a model. The methods are bayes, graham, product, product_parity and product_split. '
  'Needs manage access.';

CREATE FUNCTION connotation_alter(
    model text, threshold float8 DEFAULT NULL, add_labels text[] DEFAULT NULL)
  RETURNS void
  AS 'MODULE_PATHNAME' LANGUAGE c SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_alter(text, float8, text[]) IS
  'Changes a model''s threshold, or adds labels. Needs manage access.';

CREATE FUNCTION connotation_reset(model text)
  RETURNS void
  AS 'MODULE_PATHNAME' LANGUAGE c SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_reset(text) IS
  'Makes a model forget all that it has learned, and keeps its settings. Needs manage access.';

CREATE FUNCTION connotation_drop(model text)
  RETURNS void
  AS 'MODULE_PATHNAME' LANGUAGE c SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_drop(text) IS
  'Removes a model. The default model returns to its built-in settings. Needs manage access.';

CREATE FUNCTION connotation_prune(model text, min_count integer DEFAULT 2)
  RETURNS bigint
  AS 'MODULE_PATHNAME' LANGUAGE c SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_prune(text, integer) IS
  'Drops the tokens that were counted fewer than min_count times, and returns their number. Needs'
  ' manage access.';

CREATE FUNCTION connotation_compact(model text DEFAULT 'default')
  RETURNS void
  AS 'MODULE_PATHNAME' LANGUAGE c SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_compact(text) IS
  'Merges a model''s storage now. Needs manage access.';

CREATE FUNCTION connotation_export(model text DEFAULT 'default')
  RETURNS bytea
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 100000
  SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_export(text) IS
  'A whole model as a portable value for connotation_import. Needs inspect access.';

CREATE FUNCTION connotation_import(data bytea, model text DEFAULT 'default', mode text DEFAULT NULL)
  RETURNS void
  AS 'MODULE_PATHNAME' LANGUAGE c SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_import(bytea, text, text) IS
  'Creates or fills an empty model from an export. The modes ''replace'' and ''add'' take any '
  'model. Needs manage access.';

-- Each view lists the names first, so that a condition on the model leaves the others unread.

CREATE FUNCTION connotation_model_names()
  RETURNS TABLE (model text)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE ROWS 3;
COMMENT ON FUNCTION connotation_model_names() IS
  'Internal: part of the views.';

CREATE FUNCTION connotation_model_summary(text)
  RETURNS TABLE (method text, locale text, labels text[], threshold float8, texts bigint,
                 fitted boolean, bytes bigint)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 1000 ROWS 1;
COMMENT ON FUNCTION connotation_model_summary(text) IS
  'Internal: part of connotation_models.';

CREATE FUNCTION connotation_model_labels(text)
  RETURNS TABLE (label text, texts bigint, tokens bigint)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 1000 ROWS 4;
COMMENT ON FUNCTION connotation_model_labels(text) IS
  'Internal: part of connotation_labels.';

CREATE FUNCTION connotation_model_counts(text)
  RETURNS TABLE (model text, token text, kind text, label text, count bigint)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 100000 ROWS 10000;
COMMENT ON FUNCTION connotation_model_counts(text) IS
  'Internal: part of connotation_counts.';

CREATE VIEW connotation_models AS
  SELECT m.model, d.method, d.locale, d.labels, d.threshold, d.texts, d.fitted, d.bytes
  FROM connotation_model_names() m, connotation_model_summary(m.model) d;
COMMENT ON VIEW connotation_models IS
  'Each model with its settings and size. Needs inspect access.';

CREATE VIEW connotation_labels AS
  SELECT m.model, d.label, d.texts, d.tokens
  FROM connotation_model_names() m, connotation_model_labels(m.model) d;
COMMENT ON VIEW connotation_labels IS
  'How many texts and tokens each label has learned. Needs inspect access.';

CREATE VIEW connotation_counts AS
  SELECT m.model, d.token, d.kind, d.label, d.count
  FROM connotation_model_names() m, connotation_model_counts(m.model) d;
COMMENT ON VIEW connotation_counts IS
  'How often each token was counted for each label. Needs inspect access.';

-- Triggers

CREATE FUNCTION connotation_auto_label(
    relation regclass, body_column text, label_column text, model text DEFAULT 'default',
    threshold float8 DEFAULT NULL, probability_column text DEFAULT NULL)
  RETURNS void
  AS 'MODULE_PATHNAME' LANGUAGE c SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_auto_label(regclass, text, text, text, float8, text) IS
  'Labels a table''s rows as they are inserted, and when their text changes. Needs classify '
  'access.';

CREATE FUNCTION connotation_auto_train(
    relation regclass, body_column text, label_column text, model text DEFAULT 'default')
  RETURNS bigint
  AS 'MODULE_PATHNAME' LANGUAGE c SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_auto_train(regclass, text, text, text) IS
  'Trains an empty model on a table''s labelled rows, returns their number, and follows every '
  'change. Needs train access.';

CREATE FUNCTION connotation_detach(relation regclass, label_column text DEFAULT NULL)
  RETURNS void
  AS 'MODULE_PATHNAME' LANGUAGE c SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_detach(regclass, text) IS
  'Removes a table''s connotation triggers. Needs classify access, and to own the table.';

CREATE FUNCTION connotation_label_row()
  RETURNS trigger
  AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION connotation_label_row() IS
  'Internal: the trigger that connotation_auto_label installs.';

CREATE FUNCTION connotation_learn_row()
  RETURNS trigger
  AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION connotation_learn_row() IS
  'Internal: the trigger that connotation_auto_train installs.';

CREATE FUNCTION connotation_trigger_list()
  RETURNS TABLE (relation regclass, action text, body_column text, label_column text, model text,
                 threshold float8, probability_column text)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE ROWS 3;
COMMENT ON FUNCTION connotation_trigger_list() IS
  'Internal: part of connotation_triggers.';

CREATE VIEW connotation_triggers AS SELECT * FROM connotation_trigger_list();
COMMENT ON VIEW connotation_triggers IS
  'The tables that models label or follow. Needs inspect access.';

CREATE FUNCTION connotation_check_ddl()
  RETURNS event_trigger
  AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION connotation_check_ddl() IS
  'Internal: refuses DDL that would leave a model out of step with the table that it follows.';

-- The commands for views can rename a table's column too.
CREATE EVENT TRIGGER connotation_check_alter ON ddl_command_end
  WHEN TAG IN ('ALTER TABLE', 'ALTER FOREIGN TABLE', 'ALTER VIEW', 'ALTER MATERIALIZED VIEW',
               'ALTER TYPE', 'CREATE TABLE', 'CREATE TABLE AS', 'CREATE FOREIGN TABLE',
               'CREATE SCHEMA')
  EXECUTE FUNCTION connotation_check_ddl();
COMMENT ON EVENT TRIGGER connotation_check_alter IS
  'Internal: keeps a followed table logged and without relatives, and the names that it uses.';

CREATE EVENT TRIGGER connotation_check_type ON ddl_command_start
  WHEN TAG IN ('ALTER TABLE', 'ALTER TYPE')
  EXECUTE FUNCTION connotation_check_ddl();
COMMENT ON EVENT TRIGGER connotation_check_type IS
  'Internal: keeps the texts and labels of a followed table from being read as another type.';

CREATE EVENT TRIGGER connotation_check_rewrite ON table_rewrite
  EXECUTE FUNCTION connotation_check_ddl();
COMMENT ON EVENT TRIGGER connotation_check_rewrite IS
  'Internal: keeps the texts and labels of a followed table from being rewritten.';

CREATE EVENT TRIGGER connotation_check_drop ON sql_drop
  EXECUTE FUNCTION connotation_check_ddl();
COMMENT ON EVENT TRIGGER connotation_check_drop IS
  'Internal: keeps the text and label columns of a followed table from being dropped.';

-- Access

CREATE TABLE connotation_access (classify boolean, inspect boolean, train boolean, manage boolean)
  USING heap;
COMMENT ON TABLE connotation_access IS
  'Always empty. The privileges on its columns record who was granted each kind of access.';

CREATE FUNCTION connotation_grant(role name, access text)
  RETURNS void
  AS 'MODULE_PATHNAME' LANGUAGE c SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_grant(name, text) IS
  'Gives a role classify, inspect, train or manage access. Needs manage access.';

CREATE FUNCTION connotation_revoke(role name, access text)
  RETURNS void
  AS 'MODULE_PATHNAME' LANGUAGE c SUPPORT connotation_mention_access;
COMMENT ON FUNCTION connotation_revoke(name, text) IS
  'Takes back what connotation_grant gave. Needs manage access.';

CREATE FUNCTION connotation_adopt_grants()
  RETURNS event_trigger
  AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION connotation_adopt_grants() IS
  'Internal: the function of the event triggers on GRANT and REVOKE.';

CREATE EVENT TRIGGER connotation_adopt_grants ON ddl_command_end WHEN TAG IN ('GRANT', 'REVOKE')
  EXECUTE FUNCTION connotation_adopt_grants();
COMMENT ON EVENT TRIGGER connotation_adopt_grants IS
  'Internal: records the access that the database''s owner restores so that it can be dumped and '
  'restored again.';

CREATE EVENT TRIGGER connotation_return_grants ON ddl_command_start WHEN TAG IN ('REVOKE')
  EXECUTE FUNCTION connotation_adopt_grants();
COMMENT ON EVENT TRIGGER connotation_return_grants IS
  'Internal: lets the database''s owner revoke privileges on the extension''s objects.';

-- Tokens reveal training text, so neither PUBLIC nor default privileges may open anything.
DO $$
DECLARE
  caller_path pg_catalog.text := pg_catalog.current_setting('search_path');
  command pg_catalog.text;
BEGIN
  SET LOCAL search_path = pg_catalog, pg_temp;
  FOR command IN
    SELECT DISTINCT format('REVOKE ALL ON %s FROM %s', object,
                           CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
    FROM (SELECT tableoid, oid, 'FUNCTION ' || oid::regprocedure, proowner,
                 coalesce(proacl, acldefault('f', proowner))
          FROM pg_proc
          UNION ALL
          SELECT tableoid, oid, 'TABLE ' || oid::regclass, relowner, relacl FROM pg_class
         ) AS member (classid, objid, object, owner, acl)
      JOIN pg_depend USING (classid, objid),
      aclexplode(acl)
    WHERE refclassid = 'pg_extension'::regclass AND grantee <> owner
      AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'connotation')
  LOOP
    EXECUTE command;
  END LOOP;
  PERFORM set_config('search_path', caller_path, true);
END
$$;

SELECT connotation_grant('pg_database_owner'::name, 'manage'::text);
