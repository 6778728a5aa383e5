# Rows removed from a source table are untrained exactly once. Each row has a unique word, and
# "extra" was trained separately from the table.

setup
{
  CREATE TABLE reviews (id integer PRIMARY KEY, body text, label text);
  INSERT INTO reviews VALUES (1, 'one', '+'), (2, 'two', '-');
  SELECT FROM connotation_create('m', method => 'product');
  SELECT FROM connotation_auto_train('reviews', 'body', 'label', 'm');
  SELECT FROM connotation_train('extra one', '+', 'm');
}

teardown
{
  DROP TABLE reviews;
  SELECT FROM connotation_drop('m');
}

# The snapshots are taken without a lock on the table, which would block TRUNCATE.
session a
step a_read_committed { BEGIN ISOLATION LEVEL READ COMMITTED; SELECT; }
step a_repeatable_read { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT; }
step a_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT; }
step a_truncate { TRUNCATE reviews; }
step a_delete_1 { DELETE FROM reviews WHERE id = 1; }
step a_insert_4 { INSERT INTO reviews VALUES (4, 'four', '0'); }
step a_detach { SELECT FROM connotation_detach('reviews'); }
step a_commit { COMMIT; }
step a_rollback { ROLLBACK; }
step counts { SELECT token, label, count FROM connotation_counts WHERE model = 'm' ORDER BY 1, 2; }

session b
step b_read_committed { BEGIN ISOLATION LEVEL READ COMMITTED; SELECT; }
step b_repeatable_read { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT; }
step b_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT; }
step b_insert_3 { INSERT INTO reviews VALUES (3, 'three', '0'); }
step b_update_1 { UPDATE reviews SET body = 'uno' WHERE id = 1; }
step b_add_label
{
  SELECT FROM connotation_alter('m', add_labels => ARRAY['new']);
  INSERT INTO reviews VALUES (5, 'five', 'new');
}
step b_delete_2 { DELETE FROM reviews WHERE id = 2; }
step b_truncate { TRUNCATE reviews; }
step b_detach { SELECT FROM connotation_detach('reviews'); }
step b_commit { COMMIT; }

# TRUNCATE untrains the latest committed rows, not those that its snapshot sees.
permutation a_read_committed b_read_committed b_insert_3 b_update_1 a_truncate b_commit a_commit counts
permutation a_repeatable_read b_read_committed b_insert_3 b_update_1 a_truncate b_commit a_commit counts
permutation a_serializable b_read_committed b_insert_3 b_update_1 a_truncate b_commit a_commit counts

# An older snapshot cannot store the counts of a label that it does not know.
permutation a_read_committed b_add_label a_truncate a_commit counts
permutation a_repeatable_read b_add_label a_truncate a_commit counts

# Transactions that wait for TRUNCATE find nothing to untrain, unless it is rolled back.
permutation a_read_committed b_repeatable_read a_truncate b_update_1 a_commit b_insert_3 b_commit counts
permutation a_read_committed b_repeatable_read a_truncate b_truncate a_commit b_commit counts
permutation a_read_committed b_repeatable_read a_truncate b_update_1 a_rollback b_commit counts

# Writers of different rows do not wait for each other.
permutation a_repeatable_read b_repeatable_read a_delete_1 b_delete_2 b_insert_3 a_commit b_commit counts

# Serializable inserters read nothing, and both commit. Untraining reads the model, so it conflicts.
permutation a_serializable b_serializable a_insert_4 b_insert_3 a_commit b_commit counts
permutation a_serializable b_serializable a_delete_1 b_delete_2 a_commit b_commit counts

# Of two writers of one row, the second untrains the version that the first wrote, or fails.
permutation a_read_committed b_read_committed b_update_1 a_delete_1 b_commit a_commit counts
permutation a_repeatable_read b_read_committed b_update_1 a_delete_1 b_commit a_commit counts

# Of two concurrent connotation_detach calls, the second finds no triggers.
permutation a_read_committed b_read_committed a_detach b_detach a_commit b_commit
