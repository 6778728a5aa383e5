\set ECHO none
-- Helpers shared by the regression tests. They are temporary, so they are dropped at disconnect.
\pset null '(null)'

-- Returns a pseudorandom number in [0, 1) that depends only on `key`, so it is the same on every
-- server.
CREATE FUNCTION pg_temp.seeded_random(VARIADIC key integer[]) RETURNS float8 IMMUTABLE
  RETURN ('x' || left(encode(sha256(convert_to(key::text, 'UTF8')), 'hex'), 7))::bit(28)::int
         / 2.0 ^ 28;

-- Returns `text_count` labelled texts of 3 to `max_words` space-separated lowercase words and full
-- stops. Word frequencies are skewed. The w words correlate with a label; each x word occurs under
-- only one label.
CREATE FUNCTION pg_temp.generate_corpus(seed int, text_count int, labels text[] DEFAULT '{+,-,0}',
                                        max_words int DEFAULT 12)
  RETURNS TABLE (id int, body text, label text) IMMUTABLE
BEGIN ATOMIC
  SELECT id,
         string_agg(CASE WHEN word_index > 1 AND random_value < 0.05 THEN '.'
                         WHEN random_value < 0.10 THEN 'not'
                         WHEN random_value < 0.12 THEN 'won''t'
                         WHEN random_value < 0.16 THEN 'but'
                         WHEN random_value < 0.19 THEN 'x' || rank / 20 * cardinality(labels) + class
                         WHEN random_value < 0.45 THEN 'w' || rank / 3 * cardinality(labels) + class
                         ELSE 'w' || rank END, ' ' ORDER BY word_index),
         labels[class + 1]
  FROM generate_series(1, text_count) id,
       floor(cardinality(labels) * pg_temp.seeded_random(seed, id) ^ 1.3) c, CAST(c AS int) class,
       generate_series(1, 3 + floor((max_words - 2) * pg_temp.seeded_random(seed, id, 0))::int) word_index,
       pg_temp.seeded_random(seed, id, word_index, 1) random_value,
       CAST(floor(120 * pg_temp.seeded_random(seed, id, word_index, 2) ^ 2) AS int) rank
  GROUP BY id, class;
END;

-- Returns 'same' if queries `a` and `b` return the same rows, 'both empty' if neither returns a
-- row, and otherwise up to 10 differing rows.
CREATE FUNCTION pg_temp.compare_queries(a text, b text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  result text;
BEGIN
  EXECUTE format($query$
    WITH a AS MATERIALIZED (%s), b AS MATERIALIZED (%s),
         differences AS (SELECT 'only first: ' || r::text FROM (TABLE a EXCEPT ALL TABLE b) r UNION ALL
                         SELECT 'only second: ' || r::text FROM (TABLE b EXCEPT ALL TABLE a) r LIMIT 10)
    SELECT coalesce(string_agg(line, E'\n'),
                    CASE WHEN EXISTS (TABLE a) THEN 'same' ELSE 'both empty' END)
    FROM differences AS differences (line)$query$, a, b) INTO result;
  RETURN result;
END
$$;

-- Returns a query for the feature counts and label totals of `model`.
CREATE FUNCTION pg_temp.build_counts_query(model text) RETURNS text
  RETURN format($$SELECT token, kind, label, count FROM connotation_counts WHERE model = %1$L
                  UNION ALL
                  SELECT texts::text, 'totals', label, tokens FROM connotation_labels
                  WHERE model = %1$L AND (texts, tokens) <> (0, 0)$$, model);

CREATE FUNCTION pg_temp.compare_models(a text, b text) RETURNS text
  RETURN pg_temp.compare_queries(pg_temp.build_counts_query(a), pg_temp.build_counts_query(b));

-- Returns a query for the probabilities that `model` predicts for each body in `relation`.
CREATE FUNCTION pg_temp.build_predictions_query(relation regclass, model text) RETURNS text
  RETURN format('SELECT t.body, p.* FROM %s t, connotation_predict(t.body, %L) p', relation, model);

-- Runs `command` and returns its SQLSTATE, which is 00000 on success.
CREATE FUNCTION pg_temp.run_and_get_sqlstate(command text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE command;
  RETURN '00000';
EXCEPTION WHEN OTHERS THEN
  RETURN SQLSTATE;
END
$$;

-- Drops every model. Each test calls it last, because the next test expects no models.
CREATE PROCEDURE pg_temp.drop_models() LANGUAGE plpgsql AS $$
BEGIN
  PERFORM connotation_drop(model) FROM unnest(ARRAY(SELECT * FROM connotation_model_names())) model;
END
$$;
\set ECHO all
