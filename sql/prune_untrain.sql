-- A pruned model refuses to untrain a text if the remaining counts show that it was not trained.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

CREATE TEMP VIEW totals AS
  SELECT label, texts, tokens FROM connotation_labels WHERE model = 'm' AND label IN ('+', '-') ORDER BY 1;
SELECT connotation_create('m', method => 'product');
SELECT count(connotation_train(body, label, 'm'))
FROM (VALUES ('good rare', '+'), ('good scarce', '+'), ('good', '+'), ('bad', '-'), ('bad odd', '-')) t (body, label);
SELECT connotation_prune('m', 2);
TABLE totals;

-- Pruning removes all of a feature's counts or none, and "good" and "bad" kept theirs.
SELECT connotation_untrain('bad unseen', '+', 'm');
SELECT connotation_untrain('bad bad bad', '-', 'm');
SELECT connotation_import(connotation_export('m'), 'copy');
SELECT connotation_untrain('bad unseen', '+', 'copy');
TABLE totals;

-- A trained text is untrained without its pruned features, and the counts still show as much.
SELECT connotation_untrain('bad odd', '-', 'm');
SELECT connotation_untrain('bad unseen', '+', 'm');

-- The last text of a label has all its counts.
SELECT connotation_untrain('unseen', '-', 'm');
TABLE totals;

-- Training can add a pruned feature back, so a missing count then proves nothing, also after
-- pruning again.
SELECT connotation_train('rare rare new', '-', 'm');
SELECT connotation_prune('m', 2);
SELECT connotation_untrain('good rare', '+', 'm');
TABLE totals;

CALL pg_temp.drop_models();
