-- A list of labels that is probably a mistake gets a message with the value and the likely cause.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

CREATE TEMP TABLE reviews (body, label, unused) AS VALUES
  ('The room smelled of damp', 'negative', NULL), ('No complaints at all!', 'positive', ''),
  ('We hated the loud music', 'negative.', NULL), ('Fine', 'N/A', ' ');

-- The model is created as requested, because the list may be intended.
SELECT connotation_create('unclean', ARRAY(SELECT DISTINCT label FROM reviews ORDER BY 1));
SELECT connotation_create('swapped', ARRAY(SELECT DISTINCT body FROM reviews ORDER BY 1));
SELECT model, cardinality(labels) FROM connotation_models ORDER BY model;

-- Only added labels are reported.
SELECT connotation_alter('unclean', add_labels => '{mixed,N/A,postive}');
SELECT connotation_alter('unclean', threshold => 0.5);

-- These lists are errors.
SELECT connotation_create('m', ARRAY(SELECT DISTINCT unused FROM reviews));
SELECT connotation_create('m', ARRAY(SELECT label FROM reviews WHERE false));
SELECT connotation_create('m', ARRAY(SELECT repeat(body, 20) FROM reviews));
SELECT connotation_create('m', ARRAY(SELECT 'review ' || generate_series(1, 2000)));

-- A failed call gives no warning.
SELECT connotation_create('unclean', '{a,b,N/A}');
CALL pg_temp.drop_models();
