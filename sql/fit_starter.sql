-- A fit of + against - uses the starter prior for words with little support in the fitted rows.
CREATE TABLE opinions AS
SELECT format('item %s was %s', n, word) AS body, is_positive
FROM generate_series(1, 20) n,
     (VALUES ('good', true), ('great', true), ('nice', true),
             ('bad', false), ('poor', false), ('awful', false)) AS words (word, is_positive);
-- By these rows alone, the two words are interchangeable.
INSERT INTO opinions
SELECT body, is_positive
FROM unnest('{superb, dreadful}'::text[]) body, unnest('{t, f}'::boolean[]) is_positive;

SELECT connotation_create('moods', '{+,-}'), connotation_create('topics', '{true,false}'),
       connotation_create('inverted', '{+,-}'), connotation_create('few', '{+,-}');
SELECT connotation_fit($$SELECT body, CASE WHEN is_positive THEN '+' ELSE '-' END FROM opinions$$,
                       'moods') AS moods,
       connotation_fit($$SELECT body, is_positive FROM opinions$$, 'topics') AS topics,
       connotation_fit($$SELECT body, CASE WHEN is_positive THEN '-' ELSE '+' END FROM opinions$$,
                       'inverted') AS inverted,
       connotation_fit($$SELECT body, CASE WHEN is_positive THEN '+' ELSE '-' END FROM opinions
                         WHERE body !~ '\d\d|[3-9]'$$, 'few') AS few;

-- The prior separates the two words, but not with other labels, nor with too few rows to validate
-- it.
SELECT model, connotation_probability('superb', label, model)
              - connotation_probability('dreadful', label, model) > 0.2 AS separates_words
FROM (VALUES ('moods', '+'), ('topics', 'true'), ('few', '+')) AS v (model, label);

-- The fitted rows override the prior.
SELECT body, connotation_classify(body, 'moods') AS moods,
       connotation_classify(body, 'inverted') AS inverted
FROM unnest('{it was great, it was awful}'::text[]) body;

-- The prior adds no word and no text to the model.
SELECT connotation_classify('wonderful', 'moods', 0) IS NULL AS unknown,
       position('wonderful' IN connotation_export('moods')) = 0 AS unstored,
       (SELECT texts FROM connotation_models WHERE model = 'moods');

-- Held-out starter texts resemble the other starter texts more than real texts do, so a fit to them
-- is less confident than one to copies that it cannot recognize.
CREATE TABLE starter AS SELECT * FROM connotation_starter_texts() WHERE label IN ('+', '-') LIMIT 1000;
SELECT connotation_create('starter', '{+,-}'), connotation_create('copies', '{+,-}');
SELECT connotation_fit('TABLE starter', 'starter') = connotation_fit($$SELECT body || ' ', label FROM starter$$, 'copies')
  AS is_same_count;
SELECT avg(abs(ln(starter / (1 - starter)))) < 0.6 * avg(abs(ln(copies / (1 - copies)))) AS is_less_confident
FROM opinions, connotation_probability(body, '+', 'starter') starter,
     connotation_probability(body, '+', 'copies') copies;

SELECT count(connotation_drop(model))
FROM unnest('{moods, topics, inverted, few, starter, copies}'::text[]) model;
DROP TABLE opinions, starter;
