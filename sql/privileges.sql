-- What each access level allows, and that a role without access can read nothing.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

CREATE ROLE regress_none;
CREATE ROLE regress_classify;
CREATE ROLE regress_inspect;
CREATE ROLE regress_train;
CREATE ROLE regress_manage;
CREATE ROLE regress_tenant;
SELECT count(connotation_grant('regress_' || access_level, access_level))
FROM unnest('{classify,inspect,train,manage}'::text[]) access_level;
SELECT count(connotation_train(body, label))
FROM (VALUES ('superb hunter2', '+'), ('awful', '-')) v (body, label), generate_series(1, 20);
SELECT connotation_create('empty'), connotation_create('rented');
SELECT connotation_grant('regress_tenant', 'manage', model => 'rented');
CREATE SCHEMA regress_open;
GRANT ALL ON SCHEMA regress_open TO PUBLIC;

-- Runs `command` as `role_name`, which owns the table "mine", and rolls it back. Returns 'yes' on
-- success, '-' for SQLSTATE 42501, 'LEAK' if the error shows the secret trained above, and
-- otherwise the SQLSTATE.
CREATE FUNCTION pg_temp.run_as_role(role_name name, command text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  detail text;
  hint text;
BEGIN
  PERFORM set_config('role', role_name, true), set_config('search_path', 'public, regress_open', true);
  CREATE TABLE regress_open.mine (body text, label text);
  EXECUTE command;
  RAISE SQLSTATE 'UNDO0';
EXCEPTION
  WHEN SQLSTATE 'UNDO0' THEN RETURN 'yes';
  WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
    RETURN CASE WHEN concat(SQLERRM, detail, hint) LIKE '%hunter2%' THEN 'LEAK'
                WHEN SQLSTATE = '42501' THEN '-' ELSE SQLSTATE END;
END
$$;

\set rows '$$VALUES (''superb'', ''+''), (''awful'', ''-''), (''great'', ''+''), (''bad'', ''-'')$$'
SELECT connotation_export('empty') AS data \gset
CREATE TEMP VIEW members AS
  SELECT classid, objid, coalesce(proname, relname) AS name, relkind
  FROM pg_depend d JOIN pg_extension e ON (refclassid, refobjid) = (e.tableoid, e.oid)
    LEFT JOIN pg_proc p ON (classid, objid) = (p.tableoid, p.oid)
    LEFT JOIN pg_class c ON (classid, objid) = (c.tableoid, c.oid)
  WHERE extname = 'connotation' AND coalesce(proname, relname) IS NOT NULL;

-- A call of every function that SQL can call, built from the catalog, with @ for the model. An
-- argument gets a value by its name; any other keeps its default.
CREATE TEMP TABLE commands AS
  SELECT oid::regprocedure::text AS signature, bool_or(value = '@') AS takes_model,
         format(CASE prokind WHEN 'p' THEN 'CALL %s(%s)' ELSE 'SELECT %s(%s)' END, proname,
                string_agg(CASE WHEN prokind = 'a' OR argument = '' THEN value
                                ELSE argument || ' => ' || value END, ', ' ORDER BY n)) AS command
  FROM members JOIN pg_proc p ON (classid, objid) = (p.tableoid, p.oid)
    LEFT JOIN LATERAL (SELECT n, coalesce(proargnames[n], '') FROM generate_series(1, pronargs) n)
      a (n, argument) ON true
    LEFT JOIN (VALUES ('', '@'), ('model', '@'), ('body', $$'superb'$$), ('token', $$'superb'$$),
                      ('label', $$'+'$$), ('labels', $$ARRAY['+']$$),
                      ('query', :'rows'), ('data', quote_literal(:'data')),
                      ('mode', $$'add'$$), ('relation', $$'mine'$$), ('body_column', $$'body'$$),
                      ('label_column', $$'label'$$), ('role', $$'regress_none'$$),
                      ('access', $$'classify'$$), ('top_k', '1'), ('trigger_id', '0'), ('name', $$'default'$$)) v (parameter, value)
      ON parameter = argument AND (proname, argument) <> ('connotation_create', 'labels')
  WHERE prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype)
    AND NOT proargtypes::regtype[] && '{internal,cstring,connotation_role}'
  GROUP BY oid, prokind, proname;

-- Which levels may call each function. The tenant manages only the model "rented".
SET client_min_messages = error;
SELECT left(signature, 40) AS function, pg_temp.run_as_role('regress_none', call) AS "none",
       pg_temp.run_as_role('regress_tenant', call) AS tenant,
       pg_temp.run_as_role('regress_classify', call) AS classify,
       pg_temp.run_as_role('regress_inspect', call) AS inspect,
       pg_temp.run_as_role('regress_train', call) AS train,
       pg_temp.run_as_role('regress_manage', call) AS manage
FROM commands, replace(command, '@', $$'default'$$) call
WHERE takes_model ORDER BY signature COLLATE "C";

-- Returns all that `role_name` sees of `command`: its rows, or its error.
CREATE FUNCTION pg_temp.observe(role_name name, command text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  result text;
  detail text;
  hint text;
BEGIN
  PERFORM set_config('role', role_name, true), set_config('search_path', 'public, regress_open', true);
  CREATE TABLE regress_open.mine (body text, label text);
  EXECUTE CASE WHEN command LIKE 'CALL%' THEN command || '; SELECT NULL'
               ELSE format('SELECT string_agg(r::text, '' '') FROM (%s) r', command) END INTO result;
  RAISE SQLSTATE 'UNDO0';
EXCEPTION
  WHEN SQLSTATE 'UNDO0' THEN RETURN result;
  WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
    RETURN concat_ws(' ', SQLSTATE, SQLERRM, nullif(detail, ''), nullif(hint, ''));
END
$$;

-- Without access, a model cannot be told from one that does not exist.
SELECT role_name, count(*) > 25 AS has_calls, bool_and(existing LIKE '42501 %') AS all_denied,
       bool_and(replace(existing, 'default', 'missing') = missing) AS indistinguishable
FROM commands, unnest('{regress_none,regress_tenant}'::name[]) role_name,
     pg_temp.observe(role_name, replace(command, '@', $$'default'$$)) existing,
     pg_temp.observe(role_name, replace(command, '@', $$'missing'$$)) missing
WHERE takes_model GROUP BY 1 ORDER BY 1;

-- The tenant is denied nothing on its own model.
SELECT signature FROM commands
WHERE takes_model AND pg_temp.run_as_role('regress_tenant', replace(command, '@', $$'rented'$$)) = '-';

-- The other functions, the views and the tables show nothing of other models.
CREATE TABLE hidden (body text, label text);
SELECT connotation_auto_label('hidden', 'body', 'label');
SELECT connotation_grant('regress_train', 'inspect', 'empty');
SELECT left(command, 36) AS command, left(pg_temp.observe('regress_none', command), 23) AS "none",
       left(regexp_replace(pg_temp.observe('regress_tenant', command),
                           'rented,\d+,\d+,[tf]\)', 'rented,cache usage)'), 40) AS tenant
FROM (SELECT command FROM commands WHERE takes_model IS NOT TRUE AND command !~ 'starter_texts'
      UNION ALL SELECT 'TABLE ' || name FROM members WHERE relkind IS NOT NULL) c
ORDER BY c.command COLLATE "C";
SELECT pg_temp.observe('regress_tenant', $$SELECT connotation_top_tokens('default', 'rented')$$)
         ~ 'is a model' AS reveals_model,
       pg_temp.run_as_role('regress_tenant', $$SELECT connotation_grant('regress_tenant', 'classify')$$)
         AS grant_on_all;
TABLE connotation_grants ORDER BY 1, 2;
SELECT connotation_revoke('regress_train', 'inspect', 'empty');
DROP TABLE hidden;

-- Only a role that may dump or restore has privileges on the tables.
SELECT command, pg_temp.run_as_role('regress_classify', command) AS classify,
       pg_temp.run_as_role('regress_inspect', command) AS inspect,
       pg_temp.run_as_role('regress_train', command) AS train,
       pg_temp.run_as_role('regress_manage', command) AS manage
FROM unnest(ARRAY['TABLE connotation_pages', 'TABLE connotation_access', 'TABLE connotation_pending',
                  'INSERT INTO connotation_pages SELECT * FROM connotation_pages LIMIT 0',
                  'DELETE FROM connotation_pages', 'UPDATE connotation_settings SET threshold = 0',
                  'TRUNCATE connotation_segments']) command;
RESET client_min_messages;

CREATE FUNCTION pg_temp.list_accessible_tables(role_name name) RETURNS SETOF name
BEGIN ATOMIC
  SELECT name FROM members
  WHERE CASE WHEN relkind = 'r'
        THEN has_any_column_privilege(role_name, objid, 'SELECT, INSERT, UPDATE, REFERENCES')
             OR has_table_privilege(role_name, objid, 'DELETE, TRUNCATE, TRIGGER') END;
END;
SELECT pg_temp.list_accessible_tables('regress_none');
ANALYZE connotation_settings, connotation_segments, connotation_pages;
SELECT count(*) > 0 AS gathered FROM pg_stats WHERE tablename LIKE 'connotation%';
SET ROLE regress_none;
SELECT count(*) FROM pg_stats WHERE tablename LIKE 'connotation%';

-- A denial is one error that names the missing grant.
SELECT connotation_classify('superb');
SET ROLE regress_inspect;
SELECT connotation_train('fine', '+');
SELECT connotation_grant('regress_none', 'classify');
RESET ROLE;

-- A change takes effect at the next call, a rollback undoes it, and a dropped model loses its grants.
CREATE TEMP VIEW tenant_access AS
  SELECT pg_temp.run_as_role('regress_tenant', $$SELECT connotation_tokens('a', 'rented')$$);
TABLE tenant_access;
BEGIN;
SELECT connotation_revoke('regress_tenant', 'manage', 'rented');
TABLE tenant_access;
ROLLBACK;
ALTER ROLE regress_tenant RENAME TO regress_renamed;
SELECT * FROM connotation_grants WHERE model IS NOT NULL;
ALTER ROLE regress_renamed RENAME TO regress_tenant;
TABLE tenant_access;
SELECT connotation_drop('rented'), connotation_create('rented');
TABLE tenant_access;
SELECT connotation_grant('public', 'classify', 'rented');
TABLE tenant_access;
SELECT connotation_revoke('public', 'classify', 'rented');
TABLE tenant_access;
DROP ROLE regress_tenant;
SELECT connotation_grant('regress_none', 'classify', 'missing');
SELECT connotation_revoke('pg_database_owner', 'manage');

-- A plain GRANT on the functions gives no access.
BEGIN;
GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA public TO regress_none;
SELECT pg_temp.run_as_role('regress_none', $$SELECT connotation_export()$$);
ROLLBACK;

-- A GRANT on all tables of the schema skips those of the extension, also from a cached plan. It
-- changes no access, and a GRANT that names one of them still works.
BEGIN;
CREATE TABLE application_table (id int) PARTITION BY LIST (id);
CREATE TABLE regress_open.other_table ();
CREATE FUNCTION pg_temp.grant_all() RETURNS void LANGUAGE plpgsql
  AS $$ BEGIN GRANT ALL ON ALL TABLES IN SCHEMA public, regress_open TO regress_none, regress_inspect; END $$;
SELECT pg_temp.grant_all();
CREATE VIEW later_view AS SELECT 1;
SELECT pg_temp.grant_all();
SELECT bool_and(has_table_privilege('regress_none', name, 'UPDATE')) AS granted
FROM unnest('{application_table,regress_open.other_table,later_view}'::text[]) name;
SELECT pg_temp.list_accessible_tables('regress_none');
SELECT pg_temp.run_as_role('regress_inspect', 'TABLE connotation_pages') AS can_dump,
       pg_temp.run_as_role('regress_inspect', 'DELETE FROM connotation_pages') AS can_delete;
GRANT SELECT ON connotation_pages TO regress_none;
SELECT pg_temp.list_accessible_tables('regress_none');
ROLLBACK;

-- A query argument runs with the caller's privileges.
CREATE TABLE reviews (body text, label text);
SELECT pg_temp.run_as_role('regress_classify', $$SELECT connotation_confusion('TABLE reviews')$$) AS evaluate,
       pg_temp.run_as_role('regress_train', $$SELECT connotation_train_from('TABLE reviews')$$) AS train,
       pg_temp.run_as_role('regress_manage', $$SELECT connotation_fit('TABLE reviews')$$) AS fit;

-- Triggers fire for any role that may write the table, and disclose nothing else.
CREATE TABLE posts (body text, label text);
SELECT connotation_auto_label('posts', 'body', 'label');
SELECT connotation_auto_train('reviews', 'body', 'label', 'empty');
INSERT INTO reviews VALUES ('hunter2', '+'), ('gone', '-');
GRANT INSERT ON posts TO regress_none;
GRANT INSERT, UPDATE, DELETE, SELECT (label) ON reviews TO regress_none;
SET ROLE regress_none;
INSERT INTO posts VALUES ('superb');
INSERT INTO reviews VALUES ('come', '0');
DELETE FROM reviews WHERE label = '-';
TABLE connotation_counts;
RESET ROLE;
SELECT pg_temp.run_as_role('regress_none', $$UPDATE reviews SET label = 'maybe' WHERE label = '+'$$);
TABLE posts;
SELECT label, texts FROM connotation_labels WHERE model = 'empty';

-- Creating an auto-train trigger manually needs manage access, as such a trigger can untrain texts
-- that others trained.
SELECT name, pg_temp.run_as_role('regress_none', command) AS "none",
       pg_temp.run_as_role('regress_classify', command) AS classify,
       pg_temp.run_as_role('regress_train', command) AS train,
       pg_temp.run_as_role('regress_manage', command) AS manage
FROM (VALUES
  ('label', $$BEFORE INSERT ON mine FOR EACH ROW EXECUTE FUNCTION connotation_label_row(body, label, 'default')$$),
  ('train', $$AFTER INSERT ON mine FOR EACH ROW EXECUTE FUNCTION connotation_learn_row(body, label, 'default')$$),
  ('untrain', $$AFTER DELETE ON mine FOR EACH ROW EXECUTE FUNCTION connotation_learn_row(body, label, 'empty')$$),
  ('no arguments', $$BEFORE INSERT ON mine FOR EACH ROW EXECUTE FUNCTION connotation_label_row()$$),
  ('bad threshold', $$BEFORE INSERT ON mine FOR EACH ROW EXECUTE FUNCTION connotation_label_row(body, label, 'default', x)$$),
  ('label too late', $$AFTER INSERT ON mine FOR EACH ROW EXECUTE FUNCTION connotation_label_row(body, label, 'default')$$),
  ('label no row', $$BEFORE INSERT ON mine EXECUTE FUNCTION connotation_label_row(body, label, 'default')$$),
  ('train too early', $$BEFORE INSERT ON mine FOR EACH ROW EXECUTE FUNCTION connotation_learn_row(body, label, 'default')$$),
  ('train no row', $$AFTER INSERT ON mine EXECUTE FUNCTION connotation_learn_row(body, label, 'default')$$)
  ) v (name, definition),
  format($$CREATE TRIGGER t %s; INSERT INTO mine VALUES ('hunter2', '+'); DELETE FROM mine$$, definition) command;
BEGIN;
GRANT CREATE ON DATABASE :"DBNAME" TO regress_none;
SELECT pg_temp.run_as_role('regress_none', $$
  CREATE SCHEMA nested CREATE TABLE t (body text, label text)
    CREATE TRIGGER t BEFORE INSERT ON t FOR EACH ROW
      EXECUTE FUNCTION connotation_label_row(body, label, 'default')$$) AS in_create_schema;
ROLLBACK;
SELECT connotation_label_row();
SELECT connotation_learn_row();

-- A role with train access cannot redirect its own trigger to another model.
SELECT connotation_create('own'), connotation_create('target');
SELECT pg_temp.run_as_role('regress_train', $$
  SELECT connotation_auto_train('mine', 'body', 'label', 'own');
  CREATE OR REPLACE TRIGGER connotation_label_auto_train AFTER DELETE ON mine
    FOR EACH ROW EXECUTE FUNCTION connotation_learn_row(body, label, 'target')$$);

-- Naming the function in a trigger's WHEN condition needs no access, and does not mark the model as
-- auto-trained.
BEGIN;
SET LOCAL ROLE regress_none;
CREATE TEMP TABLE other_table (body text, label text);
CREATE TRIGGER t BEFORE UPDATE ON other_table FOR EACH ROW WHEN (connotation_learn_row() IS NULL)
  EXECUTE FUNCTION suppress_redundant_updates_trigger(body, label, 'target');
RESET ROLE;
SELECT count(*) FROM connotation_triggers WHERE model = 'target';
SELECT connotation_reset('target'), connotation_drop('target');
ROLLBACK;

-- Access to models gives no privileges on other roles' tables.
SET ROLE regress_manage;
SELECT connotation_auto_label('posts', 'body', 'label');
\set VERBOSITY terse
SELECT connotation_detach('posts');
RESET ROLE;
SELECT connotation_detach('reviews'), connotation_reset('empty');
GRANT TRIGGER ON reviews TO regress_train;
SET ROLE regress_train;
SELECT connotation_auto_train('reviews', 'body', 'label', 'empty');
\set VERBOSITY default

-- A role that row security restricts on a table cannot auto-train from it.
RESET ROLE;
ALTER TABLE reviews OWNER TO regress_train, ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
SET ROLE regress_train;
SELECT connotation_auto_train('reviews', 'body', 'label', 'empty');
ALTER TABLE reviews NO FORCE ROW LEVEL SECURITY;
SELECT connotation_auto_train('reviews', 'body', 'label', 'empty');
RESET ROLE;
DROP TABLE reviews, posts;

-- Revoking one access level keeps what the others allow, and revoking all leaves no privilege.
CREATE TEMP VIEW allowed AS
  SELECT pg_temp.run_as_role('regress_none', $$SELECT connotation_classify('a')$$) AS classify,
         pg_temp.run_as_role('regress_none', $$SELECT connotation_export()$$) AS inspect,
         pg_temp.run_as_role('regress_none', $$SELECT connotation_train('a', '+')$$) AS train;
SET ROLE regress_manage;
SELECT connotation_grant('regress_none', 'inspect'), connotation_grant('regress_none', ' Train'),
       current_user, current_setting('search_path') AS path;
RESET ROLE;
TABLE allowed;
SELECT connotation_revoke('regress_none', 'classify');
SELECT connotation_grant('regress_none', 'manage'), connotation_revoke('regress_none', 'manage'),
       connotation_revoke('regress_none', 'inspect');
TABLE allowed;
SELECT connotation_revoke('regress_none', 'train');
SELECT pg_temp.list_accessible_tables('regress_none');

-- Access comes through PUBLIC and through membership too.
SELECT connotation_grant('public', 'classify');
TABLE allowed;
SELECT connotation_revoke('public', 'classify');
TABLE allowed;
GRANT regress_inspect TO regress_none;
TABLE allowed;

SELECT connotation_grant('regress_none', 'all');
SELECT connotation_grant('regress_missing', 'train');
SELECT connotation_grant('PUBLIC', 'train');
SELECT connotation_grant(NULL, 'train');
BEGIN READ ONLY;
SELECT connotation_grant('regress_none', 'train');
ROLLBACK;

-- connotation_grant reports when the role lacks USAGE on the extension's schema.
CREATE ROLE "regress_Odd ""role""";
BEGIN;
REVOKE USAGE ON SCHEMA public FROM PUBLIC;
SELECT connotation_grant('regress_Odd "role"', 'classify');
SELECT connotation_grant('public', 'classify');
GRANT USAGE ON SCHEMA public TO "regress_Odd ""role""";
SELECT connotation_grant('regress_Odd "role"', 'train');
ROLLBACK;

-- An event trigger fired by connotation_grant runs as the extension's owner, so it must not use the
-- caller's search_path.
BEGIN;
CREATE FUNCTION record_search_path() RETURNS event_trigger LANGUAGE plpgsql
  AS $$ BEGIN PERFORM set_config('regress.path', current_setting('search_path'), false); END $$;
CREATE EVENT TRIGGER regress_path ON ddl_command_start EXECUTE FUNCTION record_search_path();
SET LOCAL ROLE regress_manage;
SELECT connotation_grant('regress_none', 'classify');
SHOW regress.path;
ROLLBACK;

-- The database's owner starts with manage access, and default privileges do not apply.
BEGIN;
ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO PUBLIC, regress_train;
ALTER DEFAULT PRIVILEGES GRANT ALL ON FUNCTIONS TO regress_train;
SET LOCAL client_min_messages = warning;
DROP EXTENSION connotation CASCADE;
CREATE EXTENSION connotation;
SELECT pg_temp.list_accessible_tables('regress_train');
ALTER DATABASE :"DBNAME" OWNER TO regress_train;
SELECT pg_temp.run_as_role('regress_train', $$SELECT connotation_create('new')$$);
ROLLBACK;

DROP SCHEMA regress_open;
DROP OWNED BY regress_none, regress_classify, regress_inspect, regress_train, regress_manage;
DROP ROLE regress_none, regress_classify, regress_inspect, regress_train, regress_manage,
  "regress_Odd ""role""";
CALL pg_temp.drop_models();
