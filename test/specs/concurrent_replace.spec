# Reset, drop, prune and import with mode "replace" race a trainer, in both orders. The model lock
# serializes them, so no count is lost or reappears. A snapshot too old for its change gives a
# serialization failure.
#
# The model starts with "apple" twice and "pear" once, in segments that the next commit merges.

setup { DO $$ BEGIN PERFORM connotation_create('m'), connotation_train('apple', '+', 'm'); END $$; }
setup { DO $$ BEGIN PERFORM connotation_train('apple', '+', 'm'); END $$; }
setup { DO $$ BEGIN PERFORM connotation_train('pear', '-', 'm'); END $$; }
setup
{
  DO $$ BEGIN
    PERFORM connotation_create('same'), connotation_train('fig', '+', 'same');
    PERFORM connotation_create('other', ARRAY['-', '+']), connotation_train('fig', '+', 'other');
  END $$;
  CREATE PROCEDURE discard_result(anyelement) LANGUAGE sql AS '';
  CREATE PROCEDURE replace_with(model text) LANGUAGE sql
    AS $$ SELECT connotation_import(connotation_export(model), 'm', 'replace') $$;
}

teardown
{
  DROP PROCEDURE discard_result, replace_with;
  DO $$ BEGIN PERFORM connotation_drop(model) FROM connotation_models; END $$;
}

session trainer
step t_begin    { BEGIN; }
step t_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; CALL discard_result(1); }
step train      { CALL discard_result(connotation_train('plum', '-', 'm')); }
step t_recreate { CALL discard_result(connotation_drop('m')); CALL discard_result(connotation_create('m')); }
step t_alter    { CALL discard_result(connotation_alter('m', 0.9)); }
step t_restore  { CALL discard_result(connotation_alter('m', 0.7)); }
step t_commit   { COMMIT; }

session manager
step m_begin       { BEGIN; }
step m_snapshot    { BEGIN ISOLATION LEVEL REPEATABLE READ; CALL discard_result(1); }
step reset         { CALL discard_result(connotation_reset('m')); }
step drop          { CALL discard_result(connotation_drop('m')); }
step prune         { CALL discard_result(connotation_prune('m')); }
step replace       { CALL replace_with('same'); }
step replace_other { CALL replace_with('other'); }
step alter         { CALL discard_result(connotation_alter('m', 0.5)); }
step m_commit      { COMMIT; }
step counts
{
  SELECT string_agg(token || label || count, ' ' ORDER BY token) AS counts,
         (SELECT count(*) FROM connotation_segments
          WHERE model NOT IN (SELECT model FROM connotation_models)) AS orphans
  FROM connotation_counts WHERE model = 'm' AND kind = 'word';
}

# The trainer comes first, and its commit merges the old segments.
permutation t_begin train reset t_commit counts
permutation t_begin train drop t_commit counts
permutation t_begin train prune t_commit counts
permutation t_begin train replace t_commit counts

# The trainer comes second.
permutation m_begin reset train m_commit counts
permutation m_begin drop train m_commit counts
permutation m_begin prune train m_commit counts
permutation m_begin replace train m_commit counts
permutation m_begin replace_other train m_commit counts

# The trainer's snapshot still sees the old segments, and must not merge them.
permutation t_snapshot reset train t_commit counts
permutation t_snapshot prune train t_commit counts
permutation t_snapshot replace train t_commit counts
permutation t_snapshot drop train t_commit counts
permutation t_snapshot replace_other train t_commit counts

# The manager's snapshot misses a change.
permutation m_snapshot train reset m_commit counts
permutation m_snapshot train drop m_commit counts
permutation m_snapshot train prune m_commit counts
permutation m_snapshot train replace m_commit counts

# The settings are the same again, but the row that the snapshot sees is gone.
permutation m_snapshot t_recreate alter m_commit
permutation m_snapshot t_alter t_restore drop m_commit counts
