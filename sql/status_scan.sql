-- The scan behind a trigger's status runs no user code as its reader, and shows no row.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

CREATE ROLE regress_owner;
CREATE ROLE regress_inspector;
CREATE SCHEMA regress_owned AUTHORIZATION regress_owner;
SELECT connotation_grant('regress_owner', 'manage'), connotation_grant('regress_inspector', 'inspect');
SET search_path = regress_owned, public;

-- A cast runs as the table's owner.
SET ROLE regress_owner;
CREATE TYPE polarity AS ENUM ('+', '-');
CREATE TABLE reviews (payload text, label polarity);
INSERT INTO reviews VALUES ('{"text": "superb"}', '+');
SELECT connotation_auto_train('reviews', label_column => 'label', body_expression => $$payload::jsonb ->> 'text'$$);
CREATE FUNCTION format_polarity(label polarity) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  IF current_user <> 'regress_owner' THEN
    RAISE WARNING 'the cast runs as another role';
  END IF;
  RETURN format('%s', label);
END
$$;
CREATE CAST (polarity AS text) WITH FUNCTION format_polarity;
RESET ROLE;
SELECT status FROM connotation_triggers;
SELECT connotation_refresh();

-- A row that fails the expression is a status, and not an error of the view.
SET session_replication_role = replica;
INSERT INTO reviews VALUES ('secret', '-');
RESET session_replication_role;
SELECT status FROM connotation_triggers;

-- A role that may not read the table neither scans nor locks it.
BEGIN;
SET LOCAL ROLE regress_inspector;
SELECT status FROM connotation_triggers;
RESET ROLE;
SELECT count(*) FROM pg_locks WHERE relation = 'reviews'::regclass;
COMMIT;

RESET search_path;
SET client_min_messages = warning;
DROP SCHEMA regress_owned CASCADE;
SELECT connotation_revoke('regress_owner', 'manage'), connotation_revoke('regress_inspector', 'inspect');
DROP ROLE regress_owner, regress_inspector;
CALL pg_temp.drop_models();
