-- Within one session, a model has the transaction semantics of a table.
\pset null '(null)'
SET client_min_messages = error;
SELECT connotation_create('m');

-- The stored counts, and the cached model's predictions for the same words. The two must agree.
CREATE PROCEDURE create_state_view() LANGUAGE sql AS $$
  CREATE VIEW state AS
    SELECT (SELECT string_agg(token || label || count, ' ' ORDER BY token)
            FROM connotation_counts WHERE model = 'm' AND kind = 'word') AS counts,
           (SELECT string_agg(word || connotation_classify(word, 'm', 0), ' ' ORDER BY word)
            FROM unnest('{apple,fig,pear,plum}'::text[]) word) AS predictions
$$;
CALL create_state_view();
CREATE PROCEDURE train_text(body text, label text) LANGUAGE sql
  AS $$ SELECT connotation_train(body, label, 'm') $$;
CREATE PROCEDURE discard_result(anyelement) LANGUAGE sql AS '';
CREATE PROCEDURE reset_model() LANGUAGE sql AS $$
  SELECT connotation_reset('m'); CALL train_text('apple', '+'); CALL train_text('pear', '-')
$$;
CALL reset_model();

-- Rollback
BEGIN;
CALL train_text('plum', '+');
TABLE state;
ROLLBACK;
TABLE state;

-- A statement does not see its own training; the next one does.
BEGIN;
SELECT connotation_train('plum', '+', 'm'), connotation_classify('plum', 'm', 0)
FROM generate_series(1, 2);
TABLE state;
ROLLBACK;

-- Savepoints, around training updates that are pending and ones that compaction has flushed
BEGIN;
CALL train_text('plum', '+');
SAVEPOINT a;
CALL train_text('fig', '-');
CALL discard_result(connotation_untrain('plum', '+', 'm'));
TABLE state;
ROLLBACK TO a;
TABLE state;
CALL train_text('fig', '+');
CALL discard_result(connotation_compact('m'));
CALL train_text('fig', '+');
TABLE state;
ROLLBACK TO a;
TABLE state;
CALL discard_result(connotation_reset('m'));
TABLE state;
ROLLBACK TO a;
CALL discard_result(connotation_drop('m'));
CALL discard_result(connotation_create('m', '{yes,no}'));
CALL train_text('fig', 'yes');
CALL train_text('apple', 'no');
TABLE state;
ROLLBACK TO a;
CALL train_text('plum', '+');
RELEASE a;
COMMIT;
TABLE state;

-- Enough text that the transaction writes a temporary segment, under a savepoint
CALL reset_model();
ALTER TABLE connotation_pending SET (autovacuum_enabled = off, toast.autovacuum_enabled = off);
ALTER TABLE connotation_drafts SET (autovacuum_enabled = off);
BEGIN;
CALL train_text('plum', '+');
SAVEPOINT a;
SELECT count(connotation_train('fig' || repeat(' ', 1000000), '-', 'm')) FROM generate_series(1, 9);
TABLE state;
ROLLBACK TO a;
SELECT count(connotation_train('fig' || repeat(' ', 1000000), '+', 'm')) FROM generate_series(1, 75);
TABLE state;
COMMIT;
TABLE state;

-- Such a commit truncates the staging tables, unless another process, even autovacuum, is using
-- them.
SELECT relname, pg_relation_size(oid) AS bytes, pg_relation_size(reltoastrelid) AS toasted
FROM pg_class WHERE relname IN ('connotation_pending', 'connotation_drafts') ORDER BY relname;

-- A model that was created, trained and rolled back leaves nothing to flush.
BEGIN;
SAVEPOINT a;
CALL discard_result(connotation_create('gone'));
CALL discard_result(connotation_train('plum', '+', 'gone'));
ROLLBACK TO a;
COMMIT;
SELECT count(*) FROM connotation_segments WHERE model = 'gone';

-- Exception blocks, enough to overflow the subtransaction cache
CALL reset_model();
DO $$
BEGIN
  FOR i IN 1..200 LOOP
    BEGIN
      PERFORM connotation_train('fig', '-', 'm') WHERE i % 2 = 0;
      PERFORM connotation_train('plum', '+', 'm') WHERE i % 2 = 1;
      ASSERT i % 2 = 1 OR connotation_classify('fig', 'm', 0) = '-';
      PERFORM connotation_train('plum', 'no such label', 'm') WHERE i % 2 = 0;
    EXCEPTION WHEN invalid_parameter_value THEN
      ASSERT connotation_classify('fig', 'm', 0) IS NULL;
    END;
  END LOOP;
END
$$;
TABLE state;

-- A cursor sees the model as of its snapshot, between statements that see it change.
CALL reset_model();
BEGIN;
CALL train_text('plum', '+');
DECLARE c CURSOR WITH HOLD FOR
  SELECT word, connotation_classify(word, 'm', 0) FROM unnest('{plum,fig,plum,apple}'::text[]) word;
CALL train_text('fig', '-');
TABLE state;
FETCH 2 c;
CALL discard_result(connotation_reset('m'));
TABLE state;
FETCH 1 c;
COMMIT;
FETCH 1 c;
CLOSE c;

-- A held cursor runs to its end during the commit.
CALL reset_model();
DECLARE c CURSOR WITH HOLD FOR SELECT connotation_train('plum', '+', 'm') FROM generate_series(1, 3);
CLOSE c;
TABLE state;

-- Procedures that end transactions
CALL reset_model();
DO $$
DECLARE
  i integer;
BEGIN
  FOR i IN SELECT generate_series(1, 20) LOOP
    PERFORM connotation_train('plum', '+', 'm');
    COMMIT;
    PERFORM connotation_train('fig', '-', 'm');
    ASSERT connotation_classify('fig', 'm', 0) = '-';
    ROLLBACK;
    ASSERT connotation_classify('fig', 'm', 0) IS NULL;
  END LOOP;
END
$$;
TABLE state;

-- Deferred triggers train during the commit, and can still abort it.
CALL reset_model();
CREATE TABLE queue (body text, label text);
CREATE FUNCTION train_row() RETURNS trigger LANGUAGE plpgsql
  AS $$ BEGIN PERFORM connotation_train(NEW.body, NEW.label, 'm'); RETURN NULL; END $$;
CREATE CONSTRAINT TRIGGER train_row AFTER INSERT ON queue INITIALLY DEFERRED
  FOR EACH ROW EXECUTE FUNCTION train_row();
BEGIN;
INSERT INTO queue VALUES ('plum', '+');
TABLE state;
COMMIT;
\set VERBOSITY sqlstate
INSERT INTO queue VALUES ('fig', '-'), ('fig', 'no such label');
TABLE state;
DROP FUNCTION train_row CASCADE;
DROP TABLE queue;

-- Read-only transactions read, and change nothing.
CALL reset_model();
SET default_transaction_read_only = on;
TABLE state;
CALL train_text('plum', '+');
SELECT connotation_untrain('apple', '+', 'm');
SELECT connotation_train_from($$VALUES ('plum', '+')$$, 'm');
SELECT connotation_fit($$VALUES ('plum', '+'), ('fig', '-')$$, 'm');
SELECT connotation_load_starter('m');
SELECT connotation_import(connotation_export('m'), 'm', 'add');
SELECT connotation_create('new');
SELECT connotation_alter('m', 0.9);
SELECT connotation_reset('m');
SELECT connotation_drop('m');
SELECT connotation_prune('m');
SELECT connotation_compact('m');
RESET default_transaction_read_only;

-- Training is kept if the transaction becomes read-only afterwards.
BEGIN;
CALL train_text('plum', '+');
SET TRANSACTION READ ONLY;
COMMIT;
TABLE state;

-- A query that fails while it runs read-only leaves the next transaction free to write.
BEGIN;
SELECT connotation_cross_validate($$VALUES ('plum', 'no such label')$$, 'm');
ROLLBACK AND CHAIN;
CALL train_text('fig', '-');
COMMIT AND CHAIN;
CALL train_text('fig', '-');
ROLLBACK;
TABLE state;
\set VERBOSITY default

-- DISCARD ALL, as a connection pooler runs between clients
DISCARD ALL;
SET client_min_messages = error;
CALL train_text('fig', '-');
TABLE state;

-- Dropping the extension with a warm cache and pending training updates, first rolled back and then
-- committed
BEGIN;
CALL train_text('plum', '+');
SAVEPOINT a;
DROP EXTENSION connotation CASCADE;
CREATE EXTENSION connotation;
SELECT connotation_classify('apple', 'm');
ROLLBACK TO a;
COMMIT;
TABLE state;

BEGIN;
CALL train_text('plum', '+');
DROP EXTENSION connotation CASCADE;
COMMIT;
CREATE EXTENSION connotation;
CALL create_state_view();
CALL discard_result(connotation_create('m'));
TABLE state;

BEGIN;
CALL train_text('plum', '+');
DROP EXTENSION connotation CASCADE;
CREATE EXTENSION connotation;
CALL create_state_view();
CALL discard_result(connotation_create('m'));
CALL train_text('apple', '-');
CALL train_text('fig', '+');
COMMIT;
TABLE state;

SELECT count(*) AS left_pending FROM connotation_pending;
SELECT connotation_drop('m');
DROP VIEW state;
DROP PROCEDURE create_state_view, train_text, discard_result, reset_model;
