-- Migrations, refitting, and renaming a model.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

CREATE TABLE posts AS SELECT * FROM pg_temp.generate_corpus(1, 150);
\set first '''SELECT body, label FROM posts WHERE id <= 80'''
\set second '''SELECT body, label FROM posts WHERE id > 80'''
CREATE TEMP VIEW models AS SELECT model, labels, texts, fitted FROM connotation_models ORDER BY model;

-- A migration can run twice. The default model counts as existing once it has settings or counts.
SELECT connotation_create('m', '{a,b}', if_not_exists => true), connotation_create('default', '{a,b}', if_not_exists => true);
SELECT connotation_create('m', '{c,d}', if_not_exists => true), connotation_create('default', '{c,d}', if_not_exists => true);
TABLE models;
SELECT connotation_drop('m', if_exists => true), connotation_drop('default', if_exists => true);
SELECT connotation_drop('m', if_exists => true);
SELECT connotation_drop('m');

-- Hide the progress notices that a slow machine emits.
SET client_min_messages = warning;

-- The view shows when a fit was made, and how the model has changed since.
SELECT clock_timestamp() AS start_time \gset
CREATE TEMP VIEW fits AS
  SELECT model, texts, fitted_at BETWEEN :'start_time' AND clock_timestamp() AS is_recent, texts_since_fit,
         validation_accuracy BETWEEN 0.4 AND 1 AS has_accuracy
  FROM connotation_models ORDER BY model;
SELECT connotation_create('m');
SELECT connotation_fit(:first, 'm');
TABLE fits;
SELECT fitted_at AS fit_time FROM connotation_models WHERE model = 'm' \gset
SELECT count(connotation_train(body, label, 'm')) FROM posts WHERE id > 140;
SELECT connotation_untrain(body, label, 'm') > 0 FROM posts WHERE id = 1;
SELECT connotation_compact('m'), connotation_prune('m') > 0;
SELECT connotation_import(connotation_export('m'), 'copy');
TABLE fits;
SELECT fitted_at = :'fit_time' AS same_time FROM connotation_models WHERE model = 'm';

-- With replace, the result is that of fitting an empty model. A failure keeps the old one.
SELECT connotation_fit($$VALUES ('only one label', '+')$$, 'm', replace => true);
SELECT connotation_export('m') = connotation_export('copy') AS unchanged;
BEGIN;
SELECT connotation_train('pending text', 'u', 'm');
SELECT connotation_fit(:second, 'm', replace => true);
COMMIT;
SELECT connotation_reset('copy');
SELECT connotation_fit(:second, 'copy');
SELECT connotation_export('m') = connotation_export('copy') AS same_export;
TABLE fits;

-- The query still sees the old model.
CREATE TEMP TABLE predicted AS SELECT body, connotation_classify(body, 'm', 0) FROM posts;
SELECT connotation_fit($$SELECT body, connotation_classify(body, 'm', 0) FROM posts$$, 'm', replace => true) =
       connotation_fit('TABLE predicted', 'copy', replace => true) AS same_count;
SELECT connotation_export('m') = connotation_export('copy') AS same_export;

-- A rename moves the counts, the fit, pending rows, grants, and the triggers of every partition.
CREATE ROLE regress_lifecycle;
SELECT connotation_grant('regress_lifecycle', 'manage', 'm');
CREATE TABLE events (id int, body text, label text, prediction text) PARTITION BY RANGE (id);
CREATE TABLE old_events PARTITION OF events FOR VALUES FROM (0) TO (10);
CREATE TABLE new_events PARTITION OF events DEFAULT;
SELECT connotation_auto_train('events', 'body', 'label', 'm'), connotation_auto_label('events', 'body', 'prediction', 'm', 0);
SELECT connotation_fit(:first, 'm', replace => true);
BEGIN;
INSERT INTO events SELECT * FROM posts WHERE id <= 20;
SELECT connotation_alter('m', rename_to => 'it''s "new"');
INSERT INTO events SELECT * FROM posts WHERE id BETWEEN 21 AND 30;
COMMIT;
TABLE models;
SELECT action, model, status FROM connotation_triggers ORDER BY action;
SELECT role, access, model FROM connotation_grants WHERE model IS NOT NULL;
SELECT count(prediction) FROM events;
SELECT connotation_classify('w1', 'm');
TRUNCATE old_events;
DELETE FROM events;
SELECT connotation_export('it''s "new"') = connotation_export('copy') AS same_export;

-- The new name must be free and valid, and needs the access that creating it does.
SELECT connotation_alter('it''s "new"', rename_to => 'copy');
SELECT connotation_alter('it''s "new"', rename_to => ' m');
SELECT connotation_alter('missing', rename_to => 'm');
SELECT connotation_alter('copy', rename_to => 'copy');
SET ROLE regress_lifecycle;
SELECT connotation_alter('it''s "new"', rename_to => 'm');
RESET ROLE;
WITH inserted AS (INSERT INTO events VALUES (1, 'text', '+') RETURNING id)
SELECT connotation_alter('it''s "new"', rename_to => 'm') FROM inserted;
DROP TABLE events;

-- The default model can be replaced while it is empty, and is empty again once it is renamed.
SELECT connotation_alter('it''s "new"', rename_to => 'default');
SELECT connotation_alter('copy', rename_to => 'default');
SELECT connotation_alter('default', rename_to => 'm');
TABLE models;
SELECT role, access, model FROM connotation_grants WHERE model IS NOT NULL;

-- Rows that name their model do not follow a rename, so they must not have trained it.
CREATE TABLE tenants AS SELECT 'text' AS body, '+' AS label, 'm' AS model;
SELECT connotation_auto_train('tenants', 'body', 'label', model_column => 'model');
SELECT connotation_alter('m', rename_to => 'other');

DROP TABLE posts, tenants;
CALL pg_temp.drop_models();
DROP ROLE regress_lifecycle;
SELECT (SELECT count(*) FROM connotation_segments) AS segments, (SELECT count(*) FROM connotation_pages) AS pages;
