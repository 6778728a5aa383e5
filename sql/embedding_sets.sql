-- Loading, replacing and dropping embedding sets.
\set SHOW_CONTEXT never

-- One page: its number, a checksum of 8 bytes, and for each token a length, the text, a scale of 4
-- bytes and a byte per dimension. That is 1 + 8 + 3 * (1 + 4 + 2) + 4 + 3 + 5 = 42 bytes.
SELECT connotation_load_embeddings($$VALUES ('good', '{1,0}'::real[]), ('bad', '{-1,0}'), ('##ish', '{0,0}')$$);
TABLE connotation_embeddings;

-- Any numeric array will do. Names ignore case and surrounding spaces. Empty rows are skipped, as
-- are tokens that no word can match.
SELECT connotation_load_embeddings(
  $$VALUES ('Cat', ARRAY[0.5, 1]), ('cat', '{1,1}'), (NULL, NULL), ('', NULL), (' ', '{1,1}'),
           ('new york', '{1,1}'), (repeat('x', 129), '{1,1}');$$, ' Pets ');
CREATE TEMP TABLE many AS
  SELECT 'w' || i AS token, array_fill(i::real, '{1024}') AS vector FROM generate_series(1, 600) i;
SELECT connotation_load_embeddings('TABLE many');
SELECT name, tokens, dimensions, (SELECT count(*) FROM connotation_vectors v WHERE v.name = e.name) AS row_count
FROM connotation_embeddings e;

-- A load is transactional, and one statement can load a set twice.
BEGIN;
SELECT connotation_load_embeddings('TABLE many LIMIT ' || n) FROM generate_series(1, 2) n;
SELECT name, tokens FROM connotation_embeddings;
ROLLBACK;

-- Bad rows name their token, and leave the old set in place.
CREATE FUNCTION pg_temp.load_with(token text, vector text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN connotation_load_embeddings(format($q$VALUES ('first', '{1,2}'::real[]), (%L, %L)$q$, token, vector));
EXCEPTION WHEN OTHERS THEN
  RETURN SQLSTATE || ' ' || SQLERRM;
END
$$;
SELECT pg_temp.load_with(token, vector)
FROM (VALUES ('ragged', '{1,2,3}'), ('empty', '{}'), ('nan', '{1,NaN}'), ('infinite', '{-Infinity,1}'),
             ('huge', '{1,2e9}'), ('hole', '{1,NULL}'), ('matrix', '{{1},{2}}'), ('null', NULL),
             (NULL, '{1,2}'), ('first', '{1,2}'), ('wide', array_fill(1, '{1025}')::text)) AS v (token, vector);
SELECT name, tokens FROM connotation_embeddings;

-- Bad arguments.
SELECT connotation_load_embeddings('many');
SELECT connotation_load_embeddings('SELECT token FROM many');
SELECT connotation_load_embeddings('SELECT vector, token FROM many');
SELECT connotation_load_embeddings('TABLE many LIMIT 0');
SELECT connotation_load_embeddings(NULL);
SELECT connotation_load_embeddings('TABLE many', NULL);
SELECT connotation_load_embeddings('TABLE many', 'None');
SELECT connotation_load_embeddings('TABLE many', repeat('n', 256));
SELECT connotation_drop_embeddings('missing');
BEGIN READ ONLY;
SELECT connotation_drop_embeddings('pets');
ROLLBACK;

-- Sets are shared by all models. Any access lists them, but access to one model cannot change them.
CREATE ROLE regress_embedding_tenant;
SET ROLE regress_embedding_tenant;
SELECT count(*) FROM connotation_embeddings;
RESET ROLE;
SELECT connotation_grant('regress_embedding_tenant', 'manage', model => 'default');
SET ROLE regress_embedding_tenant;
SELECT count(*) FROM connotation_embeddings;
SELECT connotation_load_embeddings($$SELECT 'a', '{1}'::real[]$$);
SELECT connotation_drop_embeddings('pets');
TABLE connotation_vectors;
RESET ROLE;
DROP OWNED BY regress_embedding_tenant;
DROP ROLE regress_embedding_tenant;

-- A corrupt set is named, and can be dropped.
UPDATE connotation_vectors SET data = set_bit(data, 9, 1 - get_bit(data, 9)) WHERE name = 'pets';
\set VERBOSITY terse
TABLE connotation_embeddings;
SELECT connotation_drop_embeddings('PETS'), connotation_drop_embeddings('default');
SELECT count(*) FROM connotation_vectors;
