-- Multi-label and single-label tenants in one table, started from label names.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql
-- Hide the progress notices that a slow machine emits.
SET client_min_messages = warning;

SELECT connotation_create('acme', '{billing,delivery}'),
       connotation_create('globex', '{card,loan,pin}', multi_label => true);
SELECT connotation_fit(format('SELECT label, label FROM connotation_labels WHERE model = %L', model), model)
FROM unnest('{acme,globex}'::text[]) model;
CREATE TABLE tickets (tenant text, body text, topics text[], predicted text[]);
SELECT connotation_auto_train('tickets', 'body', 'topics', model_column => 'tenant'),
       connotation_auto_label('tickets', 'body', 'predicted', model_column => 'tenant');
SELECT connotation_export('globex') AS first_export \gset

-- A refresh replaces the fit to the label names only when the table has 20 rows.
CREATE TEMP VIEW fit_age AS SELECT texts, texts_since_fit FROM connotation_models WHERE model = 'globex';
INSERT INTO tickets
  SELECT 'globex', 'about my ' || topic || ' ' || i, ARRAY[topic]
  FROM generate_series(1, 19) i, LATERAL (SELECT (ARRAY['card', 'loan'])[1 + i % 2]) t (topic);
SET client_min_messages = notice;
SELECT connotation_refresh('globex');
SET client_min_messages = warning;
TABLE fit_age;
INSERT INTO tickets VALUES ('globex', 'the pin of my card', '{pin,card}');
SELECT connotation_refresh('globex');
TABLE fit_age;

-- Without other training, any number of rows is fitted again.
SELECT connotation_create('initech', '{printer,stapler}');
INSERT INTO tickets VALUES ('initech', 'paper jam', '{printer}', '{printer}'),
                           ('initech', 'no staples', '{stapler}', '{stapler}');
SELECT connotation_fit($$SELECT body, topics FROM tickets WHERE tenant = 'initech'$$, 'initech');
INSERT INTO tickets VALUES ('initech', 'no toner', '{printer}');
SELECT connotation_refresh('initech');
SELECT texts, texts_since_fit FROM connotation_models WHERE model = 'initech';

-- An error about a row's labels names the row's model.
INSERT INTO tickets VALUES ('acme', 'a loan', '{loan}');
INSERT INTO tickets VALUES ('acme', 'late and overcharged', '{billing,delivery}');

-- Lists that are not arrays.
SELECT connotation_train('my card pin', 'card, pin', 'globex');
SELECT connotation_train_from($$SELECT 'my card', '["card"]'::jsonb$$, 'globex');
SELECT connotation_train('my card pin', 'other, pin', 'globex');

-- The hints name the call or the column that works.
CALL connotation_backfill('tickets', 'topics');
SELECT connotation_import(:'first_export', 'globex', 'replace');
SELECT connotation_import_fit(:'first_export', 'globex');
TABLE fit_age;
DROP TABLE tickets;
SELECT connotation_alter('globex', rename_labels => '{"pin": "code"}');
SELECT connotation_import_fit(:'first_export', 'globex');

-- With embeddings, a probability is the same whether or not the text's words are cached. Otherwise
-- a backfill with relabel would rewrite rows although the model has not changed.
SELECT connotation_load_embeddings(
  $$SELECT 'w' || i, ARRAY[sin(i), cos(i), sin(2 * i), cos(3 * i)]::real[] FROM generate_series(0, 199) i$$);
SELECT connotation_create('embedded', ARRAY(SELECT generate_series(0, 5)::text));
SELECT connotation_fit($$SELECT 'w' || i, i FROM generate_series(0, 5) i$$, 'embedded');
CREATE TABLE inbox (body text, label text, probability float8);
INSERT INTO inbox
  SELECT string_agg('w' || (i * j * j + j) % 200 || CASE j WHEN 4 THEN ' but' ELSE '' END, ' ' ORDER BY j)
  FROM generate_series(1, 30) i, generate_series(1, 10) j GROUP BY i ORDER BY i;
SELECT connotation_auto_label('inbox', 'body', 'label', 'embedded', 0, 'probability');
RESET client_min_messages;
CALL connotation_backfill('inbox', 'label');
CALL connotation_backfill('inbox', 'label', relabel => true);

DROP TABLE inbox;
SELECT connotation_drop_embeddings('default');
CALL pg_temp.drop_models();
