-- Polar labels, connotation_score, connotation_sentences and connotation_starter_texts.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

-- The score of a two-text model, computed from the formulas in docs/bayes.md. With K = 2 and
-- N = 2, a feature of one text has the support 1 and the log-odds x for its label and -x for the
-- other. The text "up" has these features:
--   the word, of at most two bytes, and two boundary bigrams, each shrunk by 1 / (1 + 4)
--   the length, which both texts have: support 2, weight 0 and norm term 0.03
SELECT connotation_create('tiny', '{+,-}');
SELECT connotation_train('up', '+', 'tiny'), connotation_train('ow', '-', 'tiny');
SELECT round(expected::numeric, 4) AS expected,
       round(connotation_score('up', 'tiny')::numeric, 4) AS positive_text,
       round(connotation_score('ow', 'tiny')::numeric, 4) AS negative_text
FROM CAST(1.05 * 1.002 ^ 0.2 * 2 / 12 AS float8) AS smoothing,
     ln(1 + 1 / smoothing) AS x,
     CAST(x * (x ^ 0.75 + 0.08) / (1 + 0.5 * 2 / 102) AS float8) AS weight,
     CAST((1 + 2 * 1.15) / 5 AS float8) AS multiplier,
     CAST(multiplier * (x ^ 2 + 0.03) + 1.75 * 2 / 6 * 0.03 AS float8) AS norm,
     tanh(0.68 * multiplier * weight / sqrt(norm + 1.1)) AS expected;

-- The score is NULL without a known word.
SELECT body, connotation_score(body, 'tiny') FROM unnest(ARRAY['zorble', '', NULL]) body;

-- The poles are recognized from their usual spellings, in any order, or are named. Each model
-- must score as the one with + and - does, and apply the negation rule.
CREATE TEMP TABLE poles (model, positive, negative) AS VALUES
  ('signs', '+', '-'), ('short', 'pos', 'neg'), ('long', 'Positive', 'Negative'),
  ('named', 'praise', 'complaint'), ('swapped', '-', '+');
SELECT connotation_create('signs', '{+,-}'), connotation_create('short', '{neg,pos}'),
       connotation_create('long', '{Positive,Negative}'),
       connotation_create('named', '{complaint,praise}', positive_label => 'praise',
                          negative_label => 'complaint'),
       connotation_create('swapped', '{+,-}', positive_label => '-', negative_label => '+');
SELECT count(connotation_train(format(template, word), label, model))
FROM poles, LATERAL (VALUES ('good', positive), ('bad', negative)) w (word, label),
     unnest(ARRAY['The food is %s', 'Very %s', 'It was %s']) template;
SELECT model, connotation_classify('not good', model) AS not_good,
       connotation_classify('not bad', model) AS not_bad,
       connotation_classify('far from good', model) AS far_from_good,
       abs(connotation_score('not bad', model) - connotation_score('not bad', 'signs')) < 1e-6 AS same_score
FROM poles;

-- The starter's + and - go to the poles.
SELECT connotation_reset('named');
SELECT connotation_load_starter('named') = count(*) AS polar_texts
FROM connotation_starter_texts() WHERE label IN ('+', '-');
SELECT body, connotation_classify(body, 'named')
FROM unnest(ARRAY['Lovely staff', 'Rude staff']) body;

-- A model without poles has no score, and poles must be two different labels of the model.
SELECT connotation_create('topics', '{food,travel}');
SELECT connotation_score('good', 'topics');
SELECT connotation_create('invalid', '{a,b}', positive_label => 'a');
SELECT connotation_create('invalid', '{a,b}', positive_label => 'a', negative_label => 'a');
SELECT connotation_create('invalid', '{a,b}', positive_label => 'a', negative_label => 'c');

-- connotation_starter_texts returns the data files, and training on it equals loading the starter.
\set corpus `cat :'root'/data/starter/*.tsv`
CREATE TEMP TABLE starter_files AS
  SELECT split_part(line, E'\t', 2) AS body, split_part(line, E'\t', 1) AS label
  FROM string_to_table(:'corpus', E'\n') line;
SELECT pg_temp.compare_queries('TABLE starter_files', 'SELECT * FROM connotation_starter_texts()');
SELECT count(*) = count(DISTINCT body) AS no_duplicates,
       array_agg(DISTINCT label COLLATE "C") AS labels
FROM connotation_starter_texts();
SELECT connotation_create('trained');
SELECT connotation_load_starter() = connotation_train_from('SELECT * FROM connotation_starter_texts()', 'trained')
       AS same_text_count;

-- With four labels, the score is still the difference between the poles.
SELECT body, sign(score) AS sign,
       abs(score - (connotation_probability(body, '+') - connotation_probability(body, '-'))) < 1e-9 AS is_difference,
       abs(score - connotation_score(body, 'trained')) < 1e-9 AS same_as_trained
FROM unnest(ARRAY['Lovely staff', 'Rude staff', 'The food was not good']) body,
     connotation_score(body) score;

-- Each sentence is classified on its own. An abbreviation or a decimal point ends no sentence.
\set review '''Mr. Lee was wonderful!  The 2.5 hour wait was awful. Zorble?\nIt was on Tuesday'''
SELECT ordinal, sentence, label, probability IS NULL AS unknown,
       label IS NOT DISTINCT FROM connotation_classify(sentence) AS same_label,
       probability IS NOT DISTINCT FROM (SELECT max(p.probability) FROM connotation_predict(sentence) p)
         AS same_probability
FROM connotation_sentences(:review);

-- The threshold removes the label, but not the row or the probability.
SELECT threshold, sentence, label, round(probability::numeric, 4) AS probability
FROM unnest('{0,1}'::float8[]) threshold, connotation_sentences('Up', 'tiny', threshold);
SELECT body, (SELECT count(*) FROM connotation_sentences(body)) AS sentences
FROM unnest(ARRAY['', '  ', NULL]) body;
SELECT * FROM connotation_sentences('Good.', threshold => 2);

CALL pg_temp.drop_models();
