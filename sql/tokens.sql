-- Tokenization, and the effect of the locale.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

SELECT connotation_create('default', preprocess => '{}');

SELECT body, connotation_tokens(body) FROM (VALUES
  ('Fast delivery, I LOVE it!!!'), ('It''s 3.5 times 1,000'), ('well-known user_name'),
  ('@airline #fail re:booking'), ('great :-) awful :( <3'), ('Straße ＷＩＤＥ ﬁne'),
  ('ΟΔΟΣ Οδός'), ('... ?!'), (''), (NULL)) t (body);

-- Composed and decomposed accents, and any white space, give the same tokens.
SELECT connotation_tokens(U&'cafe\0301\00A0au\0009lait\000D\000A') = '{café,au,lait}' AS same;

-- An emoji sequence is one token.
SELECT cardinality(connotation_tokens(U&'\+01F468\200D\+01F469\200D\+01F467\+01F44D\+01F3FD'));

-- Scripts without spaces are split into words, and no character is lost.
SELECT cardinality(tokens) > 1 AS split, array_to_string(tokens, '') = body AS lossless
FROM unnest('{服务很好,อาหารอร่อยมาก,これは本です}'::text[]) body, connotation_tokens(body) tokens;

-- Locale names are stored in canonical form. Only Turkish and Azeri have different case folding.
SELECT count(connotation_create(locale, locale => locale))
FROM unnest('{tr,az,TR_tr.UTF-8,de_AT,zh-hant,C}'::text[]) locale;
SELECT model, locale, connotation_tokens('KIRIK', model) FROM connotation_models ORDER BY model;
SELECT connotation_create('m', locale => 'German');
SELECT connotation_create('m', locale => 'xx');

-- Each language's negators and contrastive conjunctions flip the polarity of the words after them.
CREATE TEMP TABLE phrases (locale, good, bad, negator, shifter) AS VALUES
  ('en', 'good', 'bad', 'never', 'however'), ('de', 'gut', 'schlecht', 'nicht', 'aber'),
  ('fr', 'bon', 'mauvais', 'pas', 'mais'), ('es', 'bueno', 'malo', 'nunca', 'pero'),
  ('ar', 'جيد', 'سيء', 'ليس', 'لكن'), ('zh', '好', '差', '不', '但是'),
  ('th', 'ดี', 'แย่', 'ไม่', 'แต่');
SELECT count(connotation_create(locale, '{+,-}', 'product_split', locale)) FROM phrases;
SELECT count(connotation_train(good, '+', locale) + connotation_train(bad, '-', locale))
FROM phrases;
SELECT locale, connotation_classify(good, locale) AS unmodified,
       connotation_classify(negator || ' ' || good, locale) AS negated,
       connotation_classify(shifter || ' ' || good, locale) AS contrasted,
       connotation_classify('not ' || good, locale) AS english_not
FROM phrases;

-- A custom word list replaces the locale's, and does not affect the other list.
SELECT connotation_create('own', '{+,-}', 'product_split', negators => '{" NAH ",un*,NULL,""}'),
       connotation_create('none', '{+,-}', 'product_split', negators => '{}', shifters => '{}');
SELECT count(connotation_train(body, label, model))
FROM (VALUES ('good', '+'), ('bad', '-')) t (body, label), unnest('{own,none}'::text[]) model;
SELECT body, connotation_classify(body, 'own') AS own, connotation_classify(body, 'none') AS none
FROM unnest('{nah good,unlikely good,not good,but good}'::text[]) body;
SELECT connotation_create('m', negators => '{no way}');
SELECT connotation_create('m', negators => '{nah}', shifters => '{NAH}');

SELECT connotation_tokens('text', 'missing');
CALL pg_temp.drop_models();
