-- Oversized and out-of-range input is rejected, and long operations can be cancelled.
\getenv root PG_ABS_SRCDIR
\i :root/sql/include/helpers.sql

SELECT connotation_train('good', '+'), connotation_train('bad', '-');

-- The limit for a text is 64 MB. These are stored compressed, and the oversized one is never
-- decompressed.
CREATE TEMP TABLE huge AS
  SELECT extra, repeat(repeat(' ', 1024), 64 * 1024 - 1) || lpad('good', 1024 + extra) AS body
  FROM generate_series(0, 1) extra;
SELECT connotation_classify(body, threshold => 0) FROM huge WHERE extra = 0;
SELECT connotation_train(body, '+') FROM huge WHERE extra = 1;
SELECT call, pg_temp.run_and_get_sqlstate(format('SELECT connotation_%s FROM huge WHERE extra = 1', call))
FROM unnest(ARRAY['train(body, ''+'')', 'untrain(body, ''+'')', 'tally(body, ''+'', ''default'')',
                  'classify(body)', 'probability(body, ''+'')', 'predict(body)', 'explain(body)',
                  'tokens(body)', 'lookup(body)']) call;
SELECT call, pg_temp.run_and_get_sqlstate(format('SELECT connotation_%s(%L)', call,
                                                 'SELECT body, ''+'' FROM huge WHERE extra = 1'))
FROM unnest('{train_from,fit,evaluate,cross_validate}'::text[]) call;

-- A word is truncated to 128 bytes, at a character boundary.
SELECT connotation_create('verbatim', preprocess => '{}');
SELECT letter, octet_length(token), token = repeat(letter, length(token)) AS whole_characters
FROM unnest(ARRAY['a', 'é', U&'\10D0']) letter,
     unnest(connotation_tokens(repeat(letter, 1000), 'verbatim')) token;

-- A model can have 1000 labels of 255 bytes, and a name of 255 bytes.
CREATE TEMP TABLE many AS SELECT n, lpad(n::text, 255, 'x') AS label FROM generate_series(1, 1001) n;
SELECT connotation_create('wide', ARRAY(SELECT label FROM many));
\echo :LAST_ERROR_SQLSTATE
SELECT connotation_create('wide', ARRAY(SELECT label FROM many WHERE n <= 1000));
SELECT connotation_alter('wide', add_labels => '{more}');
SELECT count(connotation_train('common w' || n, label, 'wide')) FROM many WHERE n <= 1000;
SELECT connotation_import(connotation_export('wide'), repeat('m', 255));
SELECT count(*) FROM many
WHERE n % 100 = 0 AND connotation_classify('common w' || n, repeat('m', 255), 0) = label;
SELECT count(*) FROM connotation_lookup('common', 'wide') WHERE kind = 'word';
SELECT connotation_create('m', ARRAY['a', repeat('é', 128)]);
\echo :LAST_ERROR_SQLSTATE
SELECT connotation_create(repeat('m', 256));
\echo :LAST_ERROR_SQLSTATE
SELECT connotation_create('m', negators => ARRAY(SELECT 'w' || n FROM many));

-- A huge value passed as a label or model name gives a short message.
SELECT connotation_train('text', repeat('label ', 100000));
SELECT connotation_classify('text', repeat('model ', 100000));

-- A threshold is from 0 to 1.
SELECT connotation_classify('good', threshold => 70);
SELECT connotation_classify('good', threshold => 1.0000001);
SELECT connotation_classify('good', threshold => 'NaN');
SELECT threshold, array_agg(DISTINCT pg_temp.run_and_get_sqlstate(
                    format('SELECT connotation_%s, threshold => %L)', call, threshold)))
FROM unnest('{NaN,Infinity,-Infinity,-1e-9,1.01}'::float8[]) threshold,
     unnest(ARRAY['classify(''good''', 'classify(NULL', 'create(''m''', 'alter(''default''',
                  'evaluate(''SELECT ''''good'''', ''''+''''''']) call
GROUP BY 1 ORDER BY 1;
SELECT pg_temp.run_and_get_sqlstate('SET connotation.cache_size = 0');

-- Cancellation. The text is stored uncompressed, so the time is spent in the extension and not in
-- decompression.
TRUNCATE huge;
ALTER TABLE huge ALTER body SET STORAGE EXTERNAL;
INSERT INTO huge SELECT 0, repeat(string_agg('é' || n, ' '), 100) FROM generate_series(1, 75000) n;
SELECT octet_length(body) / 1000000 AS megabytes FROM huge;
SELECT connotation_export() AS before \gset
\set VERBOSITY sqlstate
SET statement_timeout = '100ms';
SELECT connotation_classify(body) FROM huge;
SELECT connotation_train(body, '+') FROM huge;
SELECT count(*) FROM huge, connotation_explain(body);
SELECT connotation_train_from('SELECT body, ''+'' FROM huge');
SELECT connotation_cross_validate('SELECT body, ''+'' FROM huge');
RESET statement_timeout;
SELECT connotation_classify('good', threshold => 0), connotation_export() = :'before' AS unchanged;
CALL pg_temp.drop_models();
