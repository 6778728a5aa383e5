-- The preprocessing steps, and the setting that selects them.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

CREATE TEMP TABLE messages (id, body, label) AS VALUES
  (1, '<p>It wasn&#39;t <b>good</b></p><ul><li>No refund</li><li>Rude staff</li></ul>', '-'),
  (2, 'I do *not* recommend [this gym](https://example.com/great-gym)', '-'),
  (3, '@HappyPaws see https://www.example.com/best/deals or ann@example.org #NeverAgain', '-'),
  (4, E'Hello,\nIt broke.\nKind regards,\nJo\n\nOn 4 Jan, Shop wrote:\n> We hope you love it', '-'),
  (5, E'Lovely fit.\n\nThis email is confidential and intended only for its addressee.', '+'),
  (6, 'Sooo goooood.Bought twice :thumbsup: 9/10, on 3/10', '+'),
  (7, '> Only a quotation, and a fine one', '+');

SELECT id, to_json(connotation_preprocess(body)) AS text FROM messages ORDER BY id;
SELECT id, connotation_tokens(body) FROM messages ORDER BY id;

SELECT connotation_preprocess(NULL) AS null_body, connotation_preprocess('') AS empty,
       connotation_preprocess('<br>') AS only_markup,
       connotation_preprocess(' I <3 a < b ') = ' I <3 a < b ' AS unchanged;
SELECT connotation_preprocess('text', 'missing');

-- Each step works alone. Only bayes has steps by default.
SELECT count(connotation_create(step, preprocess => ARRAY[step]))
FROM unnest('{markup,links,email,spelling}'::text[]) step;
SELECT connotation_create('all'), connotation_create('none', preprocess => '{}'),
       connotation_create('product', method => 'product'),
       connotation_create('product_all', method => 'product',
                          preprocess => '{Spelling, EMAIL, links, markup, links, "", NULL}');
SELECT model, preprocess, connotation_preprocess('<b>Sooo</b> bad @shop. Thanks, Jo', model)
FROM connotation_models ORDER BY model COLLATE "C";
SELECT connotation_create('m', preprocess => '{html}');

-- The steps can change only while the model is empty.
SELECT connotation_alter('none', preprocess => '{markup}');
SELECT connotation_preprocess('<b>bad</b>', 'none');
SELECT connotation_train('<b>bad</b>', '-', 'none');
SELECT connotation_alter('none', preprocess => '{}');
SELECT connotation_reset('none');
SELECT connotation_alter('none', preprocess => '{}');

-- Training on raw text gives the counts of the preprocessed text.
SELECT count(connotation_train(body, label, 'all')),
       count(connotation_train(connotation_preprocess(body, 'all'), label, 'none'))
FROM messages;
SELECT pg_temp.compare_queries(
  $$SELECT token, kind, label, count FROM connotation_counts WHERE model = 'all'$$,
  $$SELECT token, kind, label, count FROM connotation_counts WHERE model = 'none'$$);
SELECT bool_and(connotation_probability(body, '+', 'all')
                = connotation_probability(connotation_preprocess(body, 'all'), '+', 'none')) AS same
FROM messages;

-- A token is found as it is stored, and by the raw text that produces it.
SELECT query, token, label, count
FROM unnest('{at_happypaws,@HappyPaws,_example_com,high_rating,goooood}'::text[]) query,
     connotation_lookup(query, 'all')
WHERE kind = 'word' ORDER BY query COLLATE "C", label COLLATE "C";

-- An export keeps the steps, and cannot be added to a model that has others.
SELECT connotation_train('<b>Sooo</b> bad', '-', 'markup');
SELECT connotation_import(connotation_export('markup'), 'copy');
SELECT preprocess, connotation_preprocess('<b>Sooo</b> bad', model)
FROM connotation_models WHERE model = 'copy';
SELECT connotation_import(connotation_export('markup'), 'all', 'add');

-- Untraining is exact, also after an export and an import.
SELECT connotation_import(connotation_export('all'), 'copy', 'replace');
SELECT count(connotation_untrain(body, label, model))
FROM messages, unnest('{all,copy}'::text[]) model;
SELECT count(*) FROM connotation_counts WHERE model IN ('all', 'copy');

-- An attachment adds no counts.
SELECT connotation_train(E'See the photo\n\n' || encode(string_agg(sha256(i::text::bytea), ''), 'base64'),
                         '-', 'all')
FROM generate_series(1, 1000) i;
SELECT token FROM connotation_counts WHERE model = 'all' AND kind = 'word' ORDER BY token COLLATE "C";

SELECT count(connotation_drop(model)) FROM connotation_models;
