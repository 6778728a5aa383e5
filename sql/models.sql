-- Creating, changing, inspecting and removing models.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

CREATE TEMP VIEW settings AS
  SELECT model, method, locale, labels, threshold, texts, fitted, bytes > 0 AS stored
  FROM connotation_models ORDER BY model;
TABLE settings;

-- Labels may come straight from a column.
CREATE TEMP TABLE mail (body, topic) AS VALUES
  ('invoice overdue', 'Billing'), ('refund invoice', ' billing '), ('parcel lost', 'Shipping'),
  ('parcel late late', 'SHIPPING'), ('hello', NULL), ('hi', '');
SELECT connotation_create('topic', ARRAY(SELECT topic FROM mail), ' Product ', 'en_GB', 0.6);
SELECT count(connotation_train(body, topic, 'topic')) FROM mail;
TABLE settings;
SELECT * FROM connotation_labels ORDER BY model, label;
SELECT * FROM connotation_counts ORDER BY token;

SELECT * FROM connotation_lookup(' INVOICE', 'topic');
SELECT count(*) FROM unnest(ARRAY['zorble', '', NULL]) word, connotation_lookup(word, 'topic');

SELECT connotation_create('topic');
\echo :LAST_ERROR_SQLSTATE
SELECT connotation_create(NULL);
SELECT connotation_create(' m');
SELECT connotation_create('m', '{a,A,NULL}');
SELECT connotation_create('m', NULL);
SELECT connotation_create('m', method => 'svm');
SELECT connotation_create('m', '{spam,ham}', 'product_split');

-- Altering keeps the counts. An added label is not predicted until it is trained.
SELECT connotation_alter('topic', threshold => 1);
SELECT connotation_classify('parcel', 'topic');
SELECT connotation_alter('topic', 0.9, '{Returns,BILLING}'), connotation_alter('topic');
SELECT label FROM connotation_predict('parcel', 'topic');
SELECT connotation_train('send back', 'returns', 'topic');
SELECT connotation_classify('parcel', 'topic'), connotation_classify('back', 'topic');
TABLE settings;

-- An alias of a label is not a new label, or its texts would be split between the two.
SELECT connotation_create('mixed', '{+,Positive,negative,-,neutral,0}'),
       connotation_create('flags', '{t,f,true,FALSE}'),
       connotation_create('stars', '{0,1,2,neutral}');
SELECT connotation_alter('default', add_labels => '{positive,mixed}');
SELECT model, labels FROM settings;
SELECT count(connotation_drop(model)) FROM unnest('{mixed,flags,stars,default}'::text[]) model;

-- Pruning uses a token's total count over all labels. Untraining then subtracts the remaining
-- counts.
SELECT connotation_train('lost', 'billing', 'topic');
SELECT connotation_prune('topic', 1), connotation_prune('topic');
SELECT token, label, count FROM connotation_counts ORDER BY 1, 2;
SELECT connotation_untrain('refund invoice', 'billing', 'topic');
SELECT label, texts, tokens FROM connotation_labels WHERE model = 'topic';
SELECT connotation_prune('topic', 0);

-- Untraining a text whose tokens were all pruned still decrements its label's text count.
BEGIN;
SELECT connotation_untrain('send back', 'returns', 'topic'), connotation_compact('topic');
COMMIT;
SELECT texts FROM connotation_labels WHERE label = 'Returns';

-- Resetting keeps the settings, and can be rolled back.
BEGIN;
SELECT connotation_train('pending', 'billing', 'topic'), connotation_reset('topic');
TABLE settings;
ROLLBACK;
SELECT connotation_classify('parcel', 'topic');

-- A model that reuses a dropped model's name starts empty, even in the same transaction.
BEGIN;
SELECT connotation_train('pending', 'billing', 'topic'), connotation_drop('topic'),
       connotation_create('topic', '{a,b}', 'product');
SELECT connotation_train('apple', 'a', 'topic'), connotation_train('pear', 'b', 'topic');
COMMIT;
SELECT token, label, count FROM connotation_counts ORDER BY 1, 2;
SELECT connotation_classify('parcel', 'topic'), connotation_classify('pear', 'topic');

-- The default model accepts new settings while it is untrained, and dropping it restores the
-- defaults.
SELECT connotation_create('default', '{spam,ham}', 'graham');
SELECT connotation_train('win money', 'spam');
SELECT connotation_create('default');
TABLE settings;
SELECT connotation_drop('default'), connotation_drop('topic');
TABLE settings;
SELECT call, pg_temp.run_and_get_sqlstate(format('SELECT connotation_%s(%L)', call, 'topic')) AS unknown,
       pg_temp.run_and_get_sqlstate(format('SELECT connotation_%s(NULL)', call)) AS "null"
FROM unnest('{alter,reset,drop,prune,compact,export}'::text[]) call;

-- Compacting leaves one segment and the same counts.
CREATE TEMP TABLE texts AS SELECT * FROM pg_temp.generate_corpus(1, 300);
SELECT connotation_create('whole');
SELECT count(connotation_train(body, label, 'whole')) FROM texts;
SELECT count(connotation_train(body, label)) FROM texts WHERE id > 2;
SELECT connotation_train(body, label) > 0 FROM texts WHERE id = 2;
BEGIN;
SELECT connotation_train(body, label) > 0 FROM texts WHERE id = 1;
SELECT count(*) FROM connotation_segments WHERE model = 'default';
SELECT connotation_compact();
COMMIT;
SELECT count(*) FROM connotation_segments WHERE model = 'default';
SELECT pg_temp.compare_models('default', 'whole');

-- connotation_lookup finds every row of connotation_counts, for every feature type.
SELECT pg_temp.compare_queries(
  $$SELECT * FROM connotation_counts WHERE model = 'default'$$,
  $$SELECT found.* FROM (SELECT DISTINCT token FROM connotation_counts) t,
                        connotation_lookup(t.token) found WHERE found.token = t.token$$);

-- Pruning drops what a GROUP BY would.
SELECT connotation_prune('whole', 4) = count(*) AS as_many
FROM (SELECT FROM connotation_counts WHERE model = 'default'
      GROUP BY token, kind HAVING sum(count) < 4) rare;
SELECT pg_temp.compare_queries(
  $$SELECT token, kind, label, count FROM connotation_counts WHERE model = 'whole'$$,
  $$SELECT token, kind, label, count
    FROM (SELECT *, sum(count) OVER (PARTITION BY token, kind) FROM connotation_counts
          WHERE model = 'default') c WHERE sum >= 4$$);

-- The model's name may come from a column.
SELECT pg_temp.compare_queries(
  $$SELECT id, connotation_probability(body, '+', ('{default,whole}'::text[])[1 + id % 2])
    FROM texts$$,
  $$SELECT id, connotation_probability(body, '+') FROM texts WHERE id % 2 = 0 UNION ALL
    SELECT id, connotation_probability(body, '+', 'whole') FROM texts WHERE id % 2 = 1$$);

CALL pg_temp.drop_models();
SELECT (SELECT count(*) FROM connotation_settings) AS settings,
       (SELECT count(*) FROM connotation_segments) AS segments,
       (SELECT count(*) FROM connotation_pages) AS pages,
       (SELECT count(*) FROM connotation_pending) AS pending;
