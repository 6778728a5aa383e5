# A reader never waits, and gets the predictions of its snapshot whatever its session has cached.
#
# "apple" starts as +. The model is too large to be loaded for one word, so a reader with an old
# snapshot must read pages that other sessions have deleted and vacuumed.

setup
{
  DO $$ BEGIN
    PERFORM connotation_create('m'), connotation_train('apple', '+', 'm');
    PERFORM connotation_train('w' || translate(i::text, '0123456789', 'bcdfghjklm'), '-', 'm')
      FROM generate_series(1, 5000) i;
    PERFORM connotation_create('other', ARRAY['yes', 'no']), connotation_train('apple', 'no', 'other'),
            connotation_train('pear', 'yes', 'other');
  END $$;
  CREATE PROCEDURE discard_result(anyelement) LANGUAGE sql AS '';
  CREATE VIEW predictions AS
    SELECT connotation_classify('apple', 'm', 0) AS apple,
           connotation_classify('plum', 'm', 0) AS plum;
  CREATE TABLE initial_export AS SELECT connotation_export('m') AS data;
}

teardown
{
  DROP PROCEDURE discard_result;
  DROP VIEW predictions;
  DROP TABLE initial_export;
  DO $$ BEGIN PERFORM connotation_drop(model) FROM connotation_models; END $$;
}

session reader
setup           { SET client_min_messages = error; }
step snapshot   { BEGIN ISOLATION LEVEL REPEATABLE READ; CALL discard_result(1); }
step r_serial   { BEGIN ISOLATION LEVEL SERIALIZABLE; CALL discard_result(1); }
step predicate_locks
{
  SELECT DISTINCT relation::regclass::text FROM pg_locks
  WHERE mode = 'SIReadLock' AND relation::regclass::text LIKE 'connotation%pkey' ORDER BY 1;
}
step r_begin    { BEGIN; }
step r_cursor   { DECLARE c CURSOR FOR TABLE predictions; }
step r_fetch    { FETCH c; }
step classify        { TABLE predictions; }
step unchanged  { SELECT connotation_export('m') = data AS unchanged, a.* FROM initial_export, predictions a; }
step r_commit   { COMMIT; }

session writer
setup           { SET client_min_messages = warning; }
step w_begin    { BEGIN; }
step train      { CALL discard_result(connotation_train('plum', '0', 'm')); }
step compact    { CALL discard_result(connotation_compact('m')); }
step reset      { CALL discard_result(connotation_reset('m')); }
step drop       { CALL discard_result(connotation_drop('m')); }
step prune      { CALL discard_result(connotation_prune('m')); }
step replace    { CALL discard_result(connotation_import(connotation_export('other'), 'm', 'replace')); }
step fit        { CALL discard_result(connotation_fit($$VALUES ('apple', '+'), ('wc', '-')$$, 'm')); }
step w_commit   { COMMIT; }
step w_rollback { ROLLBACK; }
step vacuum     { VACUUM connotation_settings, connotation_segments, connotation_pages; }

# Old snapshots.
permutation snapshot train compact vacuum unchanged r_commit classify
permutation snapshot reset vacuum unchanged r_commit classify
permutation snapshot drop vacuum unchanged r_commit classify
permutation snapshot prune vacuum unchanged r_commit classify
permutation snapshot replace vacuum unchanged r_commit classify
permutation snapshot fit vacuum unchanged r_commit unchanged

# Predicate locks on pages would fill the lock table, and make a reader conflict with the trainers
# of every model.
permutation r_serial train compact vacuum unchanged predicate_locks r_commit classify

# One session alternates between an older and a newer snapshot.
permutation r_begin r_cursor train compact vacuum classify r_fetch classify r_commit
permutation r_begin r_cursor replace vacuum classify r_fetch classify r_commit

# A warm cache, while the change is uncommitted and after it ends.
permutation classify w_begin train compact classify w_commit classify
permutation classify w_begin train compact classify w_rollback classify
permutation classify w_begin reset classify w_commit classify
permutation classify w_begin drop classify w_commit classify
permutation classify w_begin prune classify w_commit classify
permutation classify w_begin replace classify w_commit classify
permutation classify w_begin fit unchanged w_rollback unchanged
