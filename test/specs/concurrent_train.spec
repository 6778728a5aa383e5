# Transactions that only train never wait, deadlock or fail, at any isolation level.
#
# The model starts with enough small segments that the next commit tries to merge them.

setup { DO $$ BEGIN PERFORM connotation_create('m'), connotation_train('apple', '+', 'm'); END $$; }
setup { DO $$ BEGIN PERFORM connotation_train('pear', '-', 'm'); END $$; }
setup { DO $$ BEGIN PERFORM connotation_train('plum', '0', 'm'); END $$; }
setup
{
  CREATE PROCEDURE train_text(body text, label text) LANGUAGE sql
    AS $$ SELECT connotation_train(body, label, 'm') $$;
}

setup
{
  CREATE PROCEDURE train_large_texts(body text, label text) LANGUAGE sql
    AS $$ SELECT connotation_train(body || repeat(' ', 1000000), label, 'm')
          FROM generate_series(1, 10) $$;
}

teardown
{
  DROP PROCEDURE train_text, train_large_texts;
  DO $$ BEGIN PERFORM connotation_drop(model) FROM connotation_models; END $$;
}

session a
step a_committed    { BEGIN; }
step a_repeatable   { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step a_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step a_apple        { CALL train_text('apple', '+'); }
step a_pear         { CALL train_text('pear', '-'); }
step a_large         { CALL train_large_texts('apple', '+'); }
# Unlike connotation_train, this merges immediately, so it locks the old segments until it commits.
step a_merge        { SELECT connotation_train_from($$VALUES ('apple', '+')$$, 'm'); }
# The second row fails, and the failure releases the locks that the cursor took for the first.
step a_cursor
{
  DECLARE c CURSOR FOR
    SELECT connotation_train('apple', label, 'm') FROM unnest(ARRAY['+', 'bad']) label;
  FETCH c;
  SAVEPOINT s;
}
step a_fetch        { FETCH c; }
step a_undo         { ROLLBACK TO s; }
step a_lock_staging   { LOCK connotation_pending, connotation_drafts; }
step a_classify     { SELECT connotation_classify('pear', 'm', 0); }
step a_commit       { COMMIT; }
step a_rollback     { ROLLBACK; }

session b
step b_committed    { BEGIN; }
step b_repeatable   { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step b_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step b_apple        { CALL train_text('apple', '+'); }
step b_pear         { CALL train_text('pear', '-'); }
step b_large         { CALL train_large_texts('pear', '-'); }
step b_untrain      { SELECT connotation_untrain('plum', '0', 'm'); }
step b_create       { DO $$ BEGIN PERFORM connotation_create('other'); END $$; }
step b_alter        { DO $$ BEGIN PERFORM connotation_alter('m', 0.9, ARRAY['new']); END $$; }
step b_classify     { SELECT connotation_classify('apple', 'm', 0); }
step b_commit       { COMMIT; }

session reader
step r_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step r_classify     { SELECT connotation_classify('apple', 'm', 0); }
step r_commit       { COMMIT; }
step counts
{
  SELECT token, count FROM connotation_counts WHERE model = 'm' AND kind = 'word' ORDER BY 1;
}

# The same words in opposite orders.
permutation a_committed b_committed a_apple b_pear a_pear b_apple a_commit b_commit counts
permutation a_repeatable b_repeatable a_apple b_pear a_pear b_apple a_commit b_commit counts
permutation a_serializable b_serializable a_apple b_pear a_pear b_apple a_commit b_commit counts

# A commit skips segments that another transaction is merging, whether that one commits or not.
permutation a_committed a_merge b_pear a_commit counts
permutation a_committed a_merge b_pear a_rollback counts
permutation a_serializable b_serializable a_merge b_pear b_commit a_commit counts

# A large commit truncates the staging tables, unless they hold another transaction's pending
# updates or temporary segments.
permutation a_committed a_large b_large a_commit counts
permutation a_committed a_cursor a_fetch a_undo b_large a_commit counts

# A trainer that starts while the staging tables are being truncated bypasses them.
permutation a_committed a_lock_staging b_large b_untrain b_classify a_commit counts
permutation a_committed a_lock_staging b_serializable b_pear a_commit b_large b_commit counts

# A trainer between a reader of the counts and a writer of the settings is not a pivot.
permutation r_serializable r_classify a_serializable a_apple b_serializable b_create b_commit a_commit r_commit counts
permutation r_serializable r_classify a_serializable a_apple b_serializable b_alter b_commit a_pear a_commit r_commit counts

# Two transactions that each read what the other trains cannot both commit, even from a warm cache.
permutation a_classify b_classify a_serializable b_serializable a_classify b_classify a_apple b_pear a_commit b_commit counts
