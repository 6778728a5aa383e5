-- bayes is accurate with few examples, and handles negation and contrast.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql
-- Hide the progress notices that a slow machine emits.
SET client_min_messages = warning;

-- The minimal case of two examples. Stop words alone must not reach the threshold.
SELECT connotation_train('Fast delivery, I love it', '+'),
       connotation_train('Broken on arrival, awful', '-');
SELECT body, connotation_classify(body)
FROM unnest(ARRAY['I love it', 'Love it!', 'fast delivery', 'It was broken', 'Awful', 'Arrived broken',
                  'I hate it', 'It is on', 'Something else']) body;
SELECT connotation_reset('default');

-- One or two short examples per label are enough to classify a similar text.
CREATE TEMP TABLE tiny (model text, label text, examples text[], similar_texts text[]);
\set ECHO none
INSERT INTO tiny VALUES
  ('one word', '+', '{good}', '{good,Good!,very good}'),
  ('one word', '-', '{bad}', '{bad,BAD,so bad}'),
  ('product', '+', '{I love this product}', '{I love this,love it,I really love this product}'),
  ('product', '-', '{I hate this product}', '{I hate this,hate it,I really hate this product}'),
  ('film', '+', '{What a great movie,"Wonderful acting, loved it"}', '{great movie,The acting was wonderful,Loved it}'),
  ('film', '-', '{What a boring movie,"Terrible acting, hated it"}', '{boring movie,The acting was terrible,Hated it}'),
  ('mail', 'spam', '{Win a free prize now}', '{free prize,Claim your free prize,win now}'),
  ('mail', 'ham', '{See you at lunch tomorrow}', '{lunch tomorrow?,See you tomorrow,see you at lunch}'),
  ('uneven', '+', '{Great service,Lovely food and friendly staff}', '{great food,friendly staff}'),
  ('uneven', '-', '{Rude waiter}', '{The waiter was rude,so rude}'),
  ('negated', '+', '{Excellent,"I expected a flop, but it was not"}',
   '{excellent!,I expected a flop but it was not}'),
  ('negated', '-', '{I do not think that this product is any good,Would never buy this terrible junk again}',
   '{I do not think that it is any good,never buy this terrible stuff again}'),
  ('german', '+', '{Das Essen war ausgezeichnet}', '{Ausgezeichnet!,Essen ausgezeichnet}'),
  ('german', '-', '{Der Service war schrecklich}', '{Schrecklich!,schrecklicher Service}'),
  ('chinese', '+', '{味道很好，非常喜欢}', '{非常喜欢,味道很好}'),
  ('chinese', '-', '{送餐太慢，难吃}', '{太慢,难吃}'),
  ('emoji', '+', '{Thanks 😍}', '{😍,wow 😍}'),
  ('emoji', '-', '{Again 😡}', '{😡,ugh 😡}'),
  ('four', '+', '{"I love it, great quality"}', '{great quality,I love it,The quality is great}'),
  ('four', '-', '{"Terrible, it broke quickly"}', '{It broke quickly,"Terrible, it broke"}'),
  ('four', '0', '{The parcel arrived on Monday}', '{arrived on Monday,The parcel arrived today}'),
  ('four', 'u', '{Click here for free money}', '{free money,Click here now}'),
  ('desk', 'billing', '{I was charged twice,Please refund my invoice}', '{charged twice this month,refund the invoice}'),
  ('desk', 'shipping', '{Where is my parcel,The delivery is late}', '{my parcel is late,late delivery}'),
  ('desk', 'account', '{I forgot my password,Cannot log in}', '{forgot password,I cannot log in today}'),
  ('desk', 'bug', '{The app crashes on start,Error when saving}', '{app crashes,I get an error when saving}');
\set ECHO all
SELECT count(connotation_create(model, labels))
FROM (SELECT model, array_agg(label) AS labels FROM tiny GROUP BY 1) m;
SELECT count(connotation_train(body, label, model)) FROM tiny, unnest(examples) body;
CREATE TEMP VIEW tiny_errors AS
  SELECT model, body, label, prediction
  FROM tiny, unnest(examples || similar_texts) body, connotation_classify(body, model) prediction
  WHERE prediction IS DISTINCT FROM label;
TABLE tiny_errors;

-- A text with only words that all labels share gets no label.
SELECT model, body, connotation_classify(body, model)
FROM (VALUES ('product', 'this product'), ('film', 'What a movie'), ('german', 'war'),
             ('desk', 'my')) shared (model, body);

-- Fitting to so few rows introduces no errors.
SELECT count(connotation_fit(format('SELECT unnest(examples), label FROM tiny WHERE model = %L', model), model))
FROM (SELECT DISTINCT model FROM tiny) m;
TABLE tiny_errors;

-- Negation and contrast. Each template is filled with each word, and keeps or flips its label.
CREATE TEMP TABLE words (word, label, opposite) AS
  SELECT unnest('{good,great,excellent,wonderful,pleasant}'::text[]), '+', '-' UNION ALL
  SELECT unnest('{bad,awful,terrible,horrible,boring}'::text[]), '-', '+';
CREATE TEMP TABLE templates (category text, template text);
\set ECHO none
INSERT INTO templates
  SELECT 'simple', unnest(ARRAY['%s', 'The hotel was %s.', 'Life is %s', 'I think the show is %s',
                                'What a %s day!'])
  UNION ALL
  SELECT 'negated', unnest(ARRAY['not %s', 'Life is not %s', 'The hotel was not %s.',
                                 'The hotel wasn''t %s', 'The hotel wasn’t %s', 'it isnt %s',
                                 'The show is never %s', 'This is not a %s phone',
                                 'The soup was not very %s', 'I don''t think the show is %s',
                                 'I would not call the trip %s', 'Nothing about the room was %s',
                                 'The ending is hardly %s', 'Nobody found the talk %s'])
  UNION ALL
  SELECT 'negated afterwards', unnest(ARRAY['I expected the trip to be %s, but it was not.',
                                            'They said it would be %s but it wasn''t',
                                            'Was the hotel %s? No.'])
  UNION ALL
  SELECT 'contrast', unnest(ARRAY['The start was %2$s but the end was %1$s',
                                  'The room looked %2$s, but the stay was %1$s.',
                                  'It sounds %2$s, yet it is %1$s',
                                  'The plot is %2$s, however the acting is %1$s']);
\set ECHO all
CREATE TEMP TABLE cases AS
  SELECT category, format(template, word, other) AS body,
         CASE WHEN category LIKE 'negated%' THEN opposite ELSE label END AS label
  FROM templates, words, LATERAL (SELECT CASE label WHEN '+' THEN 'bad' ELSE 'good' END) o (other);

SELECT connotation_create('counted', '{+,-}'), connotation_create('fitted', '{+,-}'),
       connotation_create('no_lists', '{+,-}', negators => '{}', shifters => '{}'),
       connotation_create('no_shifters', '{+,-}', shifters => '{}');
SELECT count(connotation_load_starter(model)) FROM unnest('{default,counted,no_lists,no_shifters}'::text[]) model;
SELECT connotation_fit($$SELECT * FROM connotation_starter_texts() WHERE label IN ('+', '-')$$, 'fitted') = texts AS all_fitted
FROM connotation_models WHERE model = 'counted';

CREATE TEMP VIEW accuracies AS
  SELECT model, category, count(*) AS cases,
         avg((connotation_classify(body, model, 0) IS NOT DISTINCT FROM label)::int) AS accuracy
  FROM cases, unnest('{default,counted,fitted,no_lists,no_shifters}'::text[]) model GROUP BY 1, 2;
SELECT category, model, cases, accuracy >= 0.85 AS accurate
FROM accuracies WHERE model NOT IN ('no_lists', 'no_shifters') ORDER BY 1, 2;
-- The baseline for contrast keeps its negators, which change the weights of "good" and "bad".
SELECT category, counted.accuracy > baseline.accuracy + 0.15 AS better_with_the_lists
FROM accuracies counted JOIN accuracies baseline USING (category)
WHERE counted.model = 'counted' AND category <> 'simple'
  AND baseline.model = CASE category WHEN 'contrast' THEN 'no_shifters' ELSE 'no_lists' END
ORDER BY 1;

SELECT body, connotation_classify(body) AS four_labels, connotation_classify(body, 'counted') AS counted,
       connotation_classify(body, 'fitted') AS fitted
FROM unnest(ARRAY['Life is good', 'Life is not good', 'not awful', 'looks nice but broke in a day',
                  'No problems, great service', 'Not cheap, but excellent']) body;

-- A negation scope ends with its clause, and connotation_explain names the word that it flips.
SELECT body, (SELECT string_agg(token, ' ' ORDER BY token) FROM connotation_explain(body, 'counted')
              WHERE kind = 'reversed' AND label = '+') AS reversed
FROM unnest(ARRAY['not very good', 'No, it is good', 'I did not. Good', 'not awful but not great',
                  'It seemed good, but it is not']) body;

-- Idioms and negated remedies are not inverted.
SELECT body, connotation_classify(body, 'default', 0) AS four_labels,
       connotation_classify(body, 'counted', 0) AS counted,
       (SELECT string_agg(token, ', ' ORDER BY token) FROM connotation_explain(body, 'counted')
        WHERE kind = 'idiom' AND label = '+') AS idioms
FROM unnest(ARRAY['They never mopped the filthy floor', 'They haven''t repaired the leaking tap',
                  'I cannot praise this clinic enough', 'The service couldn''t have been worse',
                  'Never had such a delicious curry', 'Never seen such a filthy bathroom',
                  'Not only was it late, it was damaged', 'I can''t say I didn''t enjoy the evening',
                  'The finish is far from perfect', 'The food was far from bad',
                  'I was less than impressed', 'This could have been a great film',
                  'I wish the battery was better', 'The sauce was too sweet', 'It wasn''t too bad',
                  'I too love this place']) body;

-- An idiom alone does not make a text known.
SELECT connotation_create('two words', '{+,-}');
SELECT connotation_train('good', '+', 'two words'), connotation_train('bad', '-', 'two words');
SELECT body, connotation_classify(body, 'two words', 0)
FROM unnest(ARRAY['too sweet', 'far from good', 'never been so good']) body;

-- A negated negative word is not always positive. Training on corrections overrides the polarity
-- flip, also for similar texts, at any position of the negated word.
BEGIN;
CREATE TEMP TABLE corrections (body, label, repeat_count, similar_text) AS VALUES
  ('We could not shake off the nasty cough', '-', 50, 'I could not shake off this nasty cold'),
  ('Nobody warned us of the filthy pool', '-', 20, 'Nobody warned me of the filthy kitchen'),
  ('They never mop filthy floors', '-', 5, 'They never mop filthy halls'),
  ('The sequel is not pointless', '-', 5, 'The remake is not pointless'),
  ('They cannot unblock any of the filthy drains', '-', 20, 'We cannot unblock any of our filthy sinks'),
  ('The band is too groovy', '+', 20, 'The choir is too groovy');
CREATE TEMP VIEW corrected AS
  SELECT similar_text, label, connotation_classify(similar_text, 'default', 0) AS counted,
         connotation_classify(similar_text, 'fitted', 0) AS fitted
  FROM corrections;
TABLE corrected;
SELECT count(connotation_train(body, label, model))
FROM corrections, generate_series(1, repeat_count), unnest('{default,fitted}'::text[]) model;
TABLE corrected;
ROLLBACK;

-- Negation works for words that were never seen negated, and in other languages.
SELECT connotation_create('de', '{positive,negative}', locale => 'de');
SELECT count(connotation_train(format(template, word), label, 'de'))
FROM (VALUES ('gut', '+'), ('lecker', '+'), ('schlecht', '-'), ('teuer', '-')) w (word, label),
     unnest(ARRAY['Das Essen ist %s', 'Sehr %s', 'Es war %s', 'Wirklich %s hier']) template;
SELECT body, connotation_classify(body, 'de')
FROM unnest(ARRAY['Das Essen ist nicht gut', 'Es war nicht schlecht', 'Nie lecker']) body;

-- A negator does not change a topic label, in training or in classification.
SELECT connotation_create('topics', '{printer,network,payroll}');
SELECT count(connotation_train(format(template, topic), topic, 'topics'))
FROM unnest('{printer,network,payroll}'::text[]) topic,
     unnest(ARRAY['The %s is slow', 'A question about the %s', 'Please check our %s',
                  'It does not work with this, the %s']) template;
SELECT template, bool_and(connotation_classify(format(template, topic), 'topics') IS NOT DISTINCT FROM topic)
FROM unnest('{printer,network,payroll}'::text[]) topic,
     unnest(ARRAY['No %s', 'I cannot reach the %s', 'We are without %s today', 'Never had a %s']) template
GROUP BY 1 ORDER BY template COLLATE "C";
SELECT connotation_train('There is no toner', 'printer', 'topics'),
       connotation_train('I have no wifi', 'network', 'topics');
SELECT body, connotation_classify(body, 'topics', 0)
FROM unnest(ARRAY['no toner', 'still no wifi', 'toner', 'Fix wifi']) body;
CALL pg_temp.drop_models();
