CREATE EXTENSION connotation;
SELECT connotation_load_starter();

-- Raw text needs no cleaning: markup, links, quoted replies and signatures are handled.
SELECT connotation_preprocess(body) AS preprocessed, connotation_classify(body) AS label
FROM (VALUES ('<p style="color: red">It wasn&#39;t <b>good</b></p>'),
             ('Sooo comfortable, 10/10 https://example.com/p/42'),
             (E'Hello,\nThe lamp arrived broken.\nKind regards,\nJo\n\n> We hope you love it!')) v (body);

-- A table that labels itself: + positive, - negative, 0 neutral and u useless.
CREATE TABLE comments (product text, body text, label text, probability numeric(3, 2));
SELECT connotation_auto_label('comments', 'body', 'label', probability_column => 'probability');
INSERT INTO comments (product, body) VALUES
  ('kettle', 'Arrived a day early and works beautifully, thank you!'),
  ('kettle', 'I can''t recommend it enough'),
  ('kettle', 'Click here to claim your free prize now'),
  ('jacket', 'The zip broke within a week. Terrible quality.'),
  ('jacket', 'The colour is lovely. Sadly it leaks in the rain.'),
  ('jacket', 'Is it sold in size 12?'),
  ('jacket', 'zorble quux')
RETURNING *;

-- A score from -1 to 1, for averages.
SELECT product, round(avg(connotation_score(body))::numeric, 1) AS mean_score
FROM comments GROUP BY product ORDER BY mean_score DESC;

-- The sentences that complain.
SELECT product, sentence FROM comments, connotation_sentences(body) s WHERE s.label = '-';
