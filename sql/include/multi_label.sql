\set ECHO none
-- Returns `text_count` texts with any subset of the labels a, b, c and d. Each label adds two of its
-- own words to three common ones, and a tenth of those belong to the next label instead.
CREATE FUNCTION pg_temp.generate_multi_label_corpus(seed int, text_count int)
  RETURNS TABLE (id int, body text, labels text[]) IMMUTABLE
BEGIN ATOMIC
  SELECT id,
         string_agg(CASE WHEN class = 4 THEN 'w' || floor(40 * random_value)
                         ELSE chr(97 + (class + (random_value < 0.1)::int) % 4) || 'x' || floor(8 * random_value)
                    END, ' ' ORDER BY word_index, class),
         coalesce(array_agg(DISTINCT chr(97 + class)) FILTER (WHERE class < 4), '{}')
  FROM generate_series(1, text_count) id, generate_series(0, 4) class,
       generate_series(1, 2 + class / 4) word_index,
       pg_temp.seeded_random(seed, id, class, word_index) random_value
  WHERE class = 4 OR pg_temp.seeded_random(seed, id, class) < 0.45 - 0.1 * class
  GROUP BY id;
END;

CREATE PROCEDURE pg_temp.create_multi_label_models(VARIADIC models text[]) LANGUAGE plpgsql AS $$
BEGIN
  PERFORM connotation_create(model, '{a,b,c,d}', multi_label => true) FROM unnest(models) model;
END
$$;
\set ECHO all
