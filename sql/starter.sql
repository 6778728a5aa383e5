-- The starter corpus classifies everyday English with no other training.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

SELECT connotation_load_starter() AS loaded \gset
SELECT :loaded > 5000 AS thousands, texts = :loaded AS all_counted FROM connotation_models;
SELECT label, texts > 300 AS enough_texts FROM connotation_labels;

CREATE TEMP TABLE comments (body text, label text);
SELECT connotation_auto_label('comments', 'body', 'label');
INSERT INTO comments VALUES
  ('I love this kettle, it works perfectly'),
  ('Excellent service and very friendly staff, thank you!'),
  ('What a wonderful film, I enjoyed every minute'),
  ('Great value, highly recommended 😍'),
  ('Terrible quality, it broke after two days'),
  ('The waiter was rude and the food was cold'),
  ('Worst purchase ever, I want a refund 😡'),
  ('This is not good at all, very disappointing'),
  ('The meeting is on Tuesday at 3 pm in room 12'),
  ('The package contains two cables and a manual'),
  ('The train leaves from platform 4 at noon'),
  ('The council will publish its report in March'),
  ('Click here to claim your free prize now!!!'),
  ('Earn $5000 a week from home, sign up at www.cash.example'),
  ('Buy cheap followers, DM us for a promo code'),
  ('You have been selected to win a gift card, reply YES to claim')
RETURNING label, body;

-- A second call adds nothing, also after other training, a compaction or an export.
SELECT connotation_import(connotation_export(), 'copy');
SELECT connotation_load_starter(), connotation_load_starter('copy');
SELECT connotation_train('zorble', '+'), connotation_compact();
SELECT connotation_load_starter();
SELECT connotation_untrain('zorble', '+');
SELECT pg_temp.compare_models('default', 'copy');

-- A rollback or a reset lets it load again.
SELECT connotation_reset('copy');
BEGIN;
SELECT connotation_load_starter('copy') = :loaded AS loaded, connotation_load_starter('copy') AS again;
ROLLBACK;

-- It can be added to an auto-trained model, and remains when the source table is truncated.
CREATE TABLE reviews AS SELECT 'zorble' AS body, '+' AS label;
SELECT connotation_auto_train('reviews', 'body', 'label', 'copy');
SELECT connotation_load_starter('copy') = :loaded AS loaded;
SELECT texts - :loaded AS own FROM connotation_models WHERE model = 'copy';
TRUNCATE reviews;
SELECT pg_temp.compare_models('default', 'copy');

-- A model loads only the texts whose labels it has.
SELECT connotation_create('two', '{negative,positive}');
SELECT connotation_load_starter('two') = sum(texts) AS polar_texts
FROM connotation_labels WHERE model = 'default' AND label IN ('+', '-');
SELECT connotation_classify('I love this kettle, it works perfectly', 'two');

-- The starter is English, so loading it for another language warns, unless it adds nothing.
SELECT connotation_create('german', locale => 'de-AT'), connotation_create('british', locale => 'en-GB');
SELECT connotation_load_starter('german') = :loaded AS loaded;
SELECT connotation_load_starter('german') AS again, connotation_load_starter('british') = :loaded AS loaded;

-- The model must have a positive and a negative label.
SELECT connotation_create('topics', '{food,travel}');
SELECT connotation_load_starter('topics');
SELECT connotation_load_starter('missing');

DROP TABLE comments, reviews;
CALL pg_temp.drop_models();
