# Fit, compact and import with mode "add" run concurrently with trainers, and are serialized with
# each other. Untrainers are serialized too, so that a text is removed only once.

setup { DO $$ BEGIN PERFORM connotation_create('m'), connotation_train('apple', '+', 'm'); END $$; }
setup { DO $$ BEGIN PERFORM connotation_train('pear', '-', 'm'); END $$; }
setup { DO $$ BEGIN PERFORM connotation_train('pear', '-', 'm'); END $$; }
setup
{
  CREATE PROCEDURE discard_result(anyelement) LANGUAGE sql AS '';
  CREATE PROCEDURE fit_model() LANGUAGE sql SET client_min_messages = warning
    AS $$ SELECT connotation_fit($q$VALUES ('apple', '+'), ('pear', '-')$q$, 'm') $$;
  CREATE PROCEDURE add_counts() LANGUAGE sql
    AS $$ SELECT connotation_import(connotation_tally('fig', '+', 'm'), 'm', 'add') $$;
}

teardown
{
  DROP PROCEDURE discard_result, fit_model, add_counts;
  DO $$ BEGIN PERFORM connotation_drop('m'); END $$;
}

session a
step a_begin    { BEGIN; }
step a_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; CALL discard_result(1); }
step a_train    { CALL discard_result(connotation_train('plum', '-', 'm')); }
step a_untrain  { CALL discard_result(connotation_untrain('apple', '+', 'm')); }
step a_fit      { CALL fit_model(); }
step a_compact  { CALL discard_result(connotation_compact('m')); }
step a_add      { CALL add_counts(); }
step a_merge    { CALL discard_result(connotation_train_from($$VALUES ('plum fig', '-')$$, 'm')); }
step a_commit   { COMMIT; }
step a_rollback { ROLLBACK; }

session b
step b_train   { CALL discard_result(connotation_train('plum', '-', 'm')); }
step b_untrain { CALL discard_result(connotation_untrain('apple', '+', 'm')); }
step b_fit     { CALL fit_model(); }
step b_compact { CALL discard_result(connotation_compact('m')); }
step b_add     { CALL add_counts(); }
step b_reset   { CALL discard_result(connotation_reset('m')); }
step b_stored  { SELECT count(*) > 0 AS stored FROM connotation_pages WHERE position('apple' IN data) > 0; }
step counts
{
  SELECT fitted, (SELECT string_agg(token || label || count, ' ' ORDER BY token)
                  FROM connotation_counts WHERE model = 'm' AND kind = 'word') AS counts
  FROM connotation_models WHERE model = 'm';
}

# Neither transaction waits, in either order.
permutation a_begin a_train b_fit a_commit counts
permutation a_begin a_train b_compact a_commit counts
permutation a_begin a_train b_add a_commit counts
permutation a_begin a_fit b_train a_commit counts
permutation a_begin a_compact b_train a_commit counts
permutation a_begin a_add b_train a_commit counts
permutation a_begin a_untrain b_train a_commit counts

# A trainer's commit does not make them fail under an older snapshot.
permutation a_snapshot b_train a_fit a_commit counts
permutation a_snapshot b_train a_compact a_commit counts
permutation a_snapshot b_train a_add a_commit counts

# Compaction therefore skips segments that a trainer is merging. Untrained tokens are erased
# regardless.
permutation a_begin a_merge b_compact a_commit counts
permutation b_compact b_untrain b_train a_begin a_merge b_compact b_stored a_rollback b_compact b_stored

# A model never has two sets of fitted weights, and a reset waits for the segments that it must
# delete.
permutation a_begin a_fit b_fit a_commit counts
permutation a_snapshot b_fit a_fit a_commit counts
permutation a_begin a_fit b_reset a_commit counts
permutation a_begin a_compact b_reset a_commit counts

permutation a_begin a_untrain b_untrain a_commit counts
permutation a_begin a_untrain b_untrain a_rollback counts
permutation a_snapshot b_untrain a_untrain a_commit counts
permutation a_snapshot b_reset a_untrain a_commit counts
