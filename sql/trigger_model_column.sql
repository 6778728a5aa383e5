-- model_column: each row names its model, and the installer's access limits which it can name.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

CREATE ROLE regress_admin SUPERUSER;
SET ROLE regress_admin;
SELECT count(connotation_create(model, labels, 'product'))
FROM (VALUES ('acme', '{bug,billing}'::text[]), ('globex', '{billing,praise}'), ('7', '{+,-}')) v (model, labels);
CREATE TEMP VIEW counts AS SELECT model, token, label, count FROM connotation_counts ORDER BY 1, 2, 3;
CREATE TABLE tickets (id int, tenant text, body text, label text, prediction text, p real);
INSERT INTO tickets VALUES (1, 'acme', 'crash', 'bug'), (2, 'acme', 'invoice', 'billing'),
  (3, 'globex', 'crash', 'billing'), (4, 'globex', 'thanks', 'praise'), (5, NULL, 'nobody', 'bug');
SELECT connotation_auto_train('tickets', 'body', 'label', model_column => 'tenant');
SELECT connotation_auto_label('tickets', 'body', 'prediction', probability_column => 'p', model_column => 'tenant');
SELECT action, model, model_column, status FROM connotation_triggers;
TABLE counts;

-- A missing model warns once per statement and trigger, and a NULL one does not.
INSERT INTO tickets (id, tenant, body) VALUES (6, 'acme', 'crash'), (7, 'globex', 'crash'), (8, NULL, 'crash')
RETURNING tenant, prediction;
INSERT INTO tickets VALUES (9, 'initech', 'stapler', '+'), (10, 'initech', 'printer', '-'),
  (11, repeat('x', 100000), 'long', '+') RETURNING prediction;

-- A row that changes its model is labelled again, and its counts move.
UPDATE tickets SET tenant = 'globex' WHERE id IN (2, 6) RETURNING id, prediction;
TABLE counts;

-- A model that is created later gets its rows from connotation_refresh, and can be dropped.
SELECT connotation_create('initech', '{+,-}', 'product');
SELECT connotation_refresh('initech');
SELECT connotation_reset('initech');
SELECT connotation_drop('initech');
DELETE FROM tickets WHERE id > 8;
TRUNCATE tickets;
TABLE counts;

-- The column can have any type, and follows renames and type changes.
ALTER TABLE tickets RENAME tenant TO tenant_id;
INSERT INTO tickets VALUES (1, 'acme', 'crash', 'bug');
ALTER TABLE tickets ALTER tenant_id TYPE integer USING 7, ALTER label TYPE text USING '-';
TABLE counts;
SELECT connotation_auto_label('tickets', 'body', 'label', model_column => 'tenant_id');
SELECT connotation_auto_label('tickets', 'body', 'prediction', 'acme', model_column => 'tenant_id');
SELECT connotation_auto_label('tickets', 'body', 'prediction', model_column => 'prediction');
DROP TABLE tickets;
DROP VIEW counts;
RESET ROLE;
DROP ROLE regress_admin;

-- A tenant reaches only its own model, even when a superuser writes its table. The warning is the
-- same for a forbidden model and a missing one.
SELECT count(connotation_train(body, label, model))
FROM (VALUES ('crash', 'bug', 'acme'), ('invoice', 'billing', 'acme'), ('secret', 'praise', 'globex'),
             ('invoice', 'billing', 'globex')) v (body, label, model);
CREATE ROLE regress_acme;
CREATE ROLE regress_globex;
SELECT connotation_grant('regress_acme', 'manage', 'acme'), connotation_grant('regress_globex', 'manage', 'globex');
CREATE TABLE own (tenant text, body text, label text, prediction text);
CREATE TABLE private (LIKE own);
ALTER TABLE own OWNER TO regress_acme;
GRANT TRIGGER ON private TO regress_acme;
SET ROLE regress_acme;
SELECT connotation_auto_label('own', 'body', 'prediction', model_column => 'tenant');
SELECT connotation_auto_train('own', 'body', 'label', model_column => 'tenant');
SELECT action, status FROM connotation_triggers;
INSERT INTO own VALUES ('acme', 'crash'), ('globex', 'secret') RETURNING tenant, prediction;
INSERT INTO own VALUES ('missing', 'secret') RETURNING tenant, prediction;
RESET ROLE;
INSERT INTO own VALUES ('globex', 'secret', 'no such label') RETURNING tenant, prediction;
SELECT connotation_refresh('globex');
SET ROLE regress_globex;
SELECT count(*) FROM connotation_triggers;

-- A manually created trigger cannot borrow another role's access, or read a table without SELECT.
SET ROLE regress_acme;
SELECT name, pg_temp.run_and_get_sqlstate(format(
         'CREATE TRIGGER %I %s', name, definition)) AS sqlstate
FROM (VALUES
  ('own role', $$BEFORE UPDATE ON own FOR EACH ROW EXECUTE FUNCTION
     connotation_label_row(body, prediction, '', '', '', 'model_column=tenant', 'installer=regress_acme')$$),
  ('other role', $$BEFORE UPDATE ON own FOR EACH ROW EXECUTE FUNCTION
     connotation_label_row(body, prediction, acme, '', '', 'model_column=tenant', 'installer=regress_globex')$$),
  ('two roles', $$BEFORE UPDATE ON own FOR EACH ROW EXECUTE FUNCTION connotation_label_row(
     body, prediction, '', '', '', 'model_column=tenant', 'installer=regress_acme', 'installer=regress_globex')$$),
  ('future role', $$BEFORE UPDATE ON own FOR EACH ROW EXECUTE FUNCTION
     connotation_label_row(body, prediction, '', '', '', 'model_column=tenant', 'installer=regress_later')$$),
  ('no role', $$BEFORE UPDATE ON own FOR EACH ROW EXECUTE FUNCTION
     connotation_label_row(body, prediction, acme, '', '', 'model_column=tenant')$$),
  ('train', $$AFTER DELETE ON own FOR EACH ROW EXECUTE FUNCTION
     connotation_learn_row(body, label, acme, '', '', 'model_column=tenant', 'installer=regress_globex')$$),
  ('unreadable', $$AFTER DELETE ON private FOR EACH ROW EXECUTE FUNCTION
     connotation_learn_row(body, label, acme)$$)) v (name, definition);
SELECT connotation_auto_train('private', 'body', 'label', model_column => 'tenant');
RESET ROLE;

-- The installer's current access applies.
SELECT connotation_revoke('regress_acme', 'manage', 'acme');
INSERT INTO own VALUES ('acme', 'crash') RETURNING prediction;
ALTER ROLE regress_acme RENAME TO regress_renamed;
SELECT DISTINCT status FROM connotation_triggers;

DROP TABLE own, private;
DROP OWNED BY regress_renamed, regress_globex;
DROP ROLE regress_renamed, regress_globex;
CALL pg_temp.drop_models();
