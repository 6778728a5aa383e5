# Erasure never waits. If another transaction is merging a segment that holds an untrained token, the
# next commit to the model erases it.

setup
{
  CREATE PROCEDURE discard_result(anyelement) LANGUAGE sql AS '';
  CREATE TABLE posts AS SELECT 'word' || n AS body, '-' AS label FROM generate_series(1, 200) n;
  INSERT INTO posts VALUES ('zqx one', '+'), ('zqx two', '+'), ('fine', '+');
  CREATE PROCEDURE fit_model() LANGUAGE sql SET client_min_messages = warning
    AS $$ SELECT connotation_fit('TABLE blocking_posts', 'm') $$;
  CREATE VIEW blocking_posts AS SELECT body, label FROM posts, pg_advisory_xact_lock(1);
  DO $$ BEGIN PERFORM connotation_create('m'), connotation_auto_train('posts', 'body', 'label', 'm'); END $$;
}
setup { INSERT INTO posts VALUES ('poor', '-'); }

teardown
{
  DROP PROCEDURE discard_result, fit_model;
  DROP VIEW blocking_posts;
  DROP TABLE posts;
  DO $$ BEGIN PERFORM connotation_drop('m'); END $$;
}

session a
step a_begin    { BEGIN; }
step a_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; CALL discard_result(1); }
step a_serial   { BEGIN ISOLATION LEVEL SERIALIZABLE; CALL discard_result(1); }
step a_delete   { DELETE FROM posts WHERE body = 'zqx one'; }
step a_insert   { INSERT INTO posts VALUES ('zqx three', '+'); }
step a_compact  { CALL discard_result(connotation_compact('m')); }
step a_fit      { CALL fit_model(); }
step a_counts   { SELECT token, count FROM connotation_counts WHERE token = 'zqx' AND kind = 'word'; }
step a_commit   { COMMIT; }
step a_rollback { ROLLBACK; }

session b
step b_block      { BEGIN; CALL discard_result(pg_advisory_xact_lock(1)); }
step b_commit     { COMMIT; }
step b_delete     { DELETE FROM posts WHERE body = 'zqx two'; }
step b_delete_all { DELETE FROM posts WHERE body LIKE 'zqx%'; }
step b_insert     { INSERT INTO posts VALUES ('good', '+'); }
step stored
{
  SELECT EXISTS (SELECT FROM connotation_pages WHERE position('zqx' IN data) > 0) AS is_readable,
         (SELECT count(*) FROM connotation_segments WHERE format = 0) AS request_count;
}

# The request stays queued for as long as the merge lasts.
permutation a_begin a_compact b_delete_all stored b_insert stored a_commit stored
permutation a_begin a_compact b_delete_all a_rollback stored b_insert stored

# The weights were fitted before the delete, and become visible after it.
permutation a_begin a_fit b_delete_all stored a_commit stored

# The delete commits while the fit's query runs.
permutation b_block a_fit b_delete_all b_commit a_counts stored

# Each deleter's snapshot sees the other occurrence.
permutation a_snapshot a_delete b_delete stored a_commit stored
permutation a_serial b_delete a_delete a_commit stored

# An older snapshot still sees the token, and can merge the redacted pages.
permutation a_snapshot b_delete_all stored a_counts a_compact a_commit stored a_counts

# A concurrent trainer's token stays readable.
permutation a_begin a_insert b_delete_all stored a_commit a_counts a_compact a_counts
