# Renaming labels or a model, and fitting with replace, race trainers and readers. No count is lost
# or lands under the wrong label, and an older snapshot keeps the old model.

setup
{
  CREATE PROCEDURE discard_result(anyelement) LANGUAGE sql AS '';
  CREATE TABLE notes (body text, label text);
  DO $$ BEGIN
    PERFORM connotation_create('m', ARRAY['a', 'b', 'c']);
    PERFORM connotation_auto_train('notes', 'body', 'label', 'm');
    PERFORM connotation_train('apple', 'a', 'm'), connotation_train('pear', 'b', 'm'), connotation_train('fig', 'c', 'm');
  END $$;
}

teardown
{
  DROP TABLE notes;
  DROP PROCEDURE discard_result;
  DO $$ BEGIN PERFORM connotation_drop(model) FROM connotation_models; END $$;
}

session client
step c_begin    { BEGIN; }
step c_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; CALL discard_result(1); }
step train      { CALL discard_result(connotation_train('plum', 'b', 'm')); }
step insert     { INSERT INTO notes VALUES ('plum', 'b'); }
step classify   { SELECT connotation_classify('apple', 'm', 0) AS label; }
step c_create   { CALL discard_result(connotation_create('n', if_not_exists => true)); }
step c_write    { CREATE TEMPORARY TABLE scratch () ON COMMIT DROP; }
step c_commit   { COMMIT; }

session manager
step m_begin    { BEGIN; }
step m_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; CALL discard_result(1); }
step swap       { CALL discard_result(connotation_alter('m', rename_labels => jsonb_build_object('a', 'b', 'b', 'a'))); }
step drop_label { CALL discard_result(connotation_alter('m', drop_labels => ARRAY['a'])); }
step rename     { CALL discard_result(connotation_alter('m', rename_to => 'n')); }
step detach     { CALL discard_result(connotation_detach('notes')); }
step refit      { CALL discard_result(connotation_fit($$VALUES ('kiwi', 'a'), ('apple', 'c')$$, 'm', replace => true)); }
step m_commit   { COMMIT; }
step add_dead_rows
{
  DO $$ BEGIN
    PERFORM connotation_alter('m', label_thresholds => jsonb_build_object('c', i / 200.0))
    FROM generate_series(1, 140) i;
  END $$;
}
step m_train    { CALL discard_result(connotation_train('kiwi', 'a', 'm')); }
step counts
{
  SELECT model, string_agg(token || ':' || label, ' ' ORDER BY token) AS counts
  FROM connotation_counts WHERE kind = 'word' GROUP BY model;
}

# The trainer comes first.
permutation c_begin train swap c_commit counts
permutation c_begin insert rename c_commit counts
permutation c_begin insert swap c_commit counts

# The trainer comes second, and its label has another index or its model another name.
permutation m_begin drop_label train m_commit counts
permutation m_begin rename insert m_commit counts
permutation m_begin rename train m_commit counts
permutation m_begin rename c_create m_commit counts
permutation detach m_begin refit classify train m_commit classify counts

# A snapshot from before the change still reads the old model, and cannot train it.
permutation classify c_snapshot swap classify train c_commit classify counts
permutation c_snapshot rename classify insert c_commit counts

# A snapshot that misses committed training cannot rewrite the model.
permutation m_snapshot train swap m_commit counts
permutation m_snapshot train rename m_commit counts

# Two snapshots can list the same segments in different orders, here because the client's segment has
# a lower id than one in the manager's scan checkpoint. That is no conflict.
permutation c_begin train m_train add_dead_rows c_commit m_snapshot c_write add_dead_rows swap m_commit counts
