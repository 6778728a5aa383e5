# connotation_auto_train counts each row once, whatever other transactions are doing and whatever
# the installer's or the writer's snapshot sees. Each row has a word of its own.

setup
{
  CREATE TYPE sign AS ENUM ('+', '-', '0', 'u');
  CREATE TABLE reviews (body text, label sign);
  INSERT INTO reviews VALUES ('kept', '+'), ('deleted', '+'), ('old', '-');
  SELECT FROM connotation_create('m', method => 'product');
}

teardown
{
  DROP TABLE reviews;
  DROP TYPE sign;
  SELECT FROM connotation_drop('m');
}

session installer
step i_read_committed { BEGIN ISOLATION LEVEL READ COMMITTED; SELECT count(*) FROM reviews; }
step i_repeatable_read { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM reviews; }
step i_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT count(*) FROM reviews; }
step i_install { SELECT connotation_auto_train('reviews', 'body', 'label', 'm'); }
step i_commit { COMMIT; }
step i_rollback { ROLLBACK; }
step counts { SELECT token, label, count FROM connotation_counts WHERE model = 'm' ORDER BY 1, 2; }

session writer
step w_read_committed { BEGIN ISOLATION LEVEL READ COMMITTED; SELECT count(*) FROM reviews; }
step w_repeatable_read { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM reviews; }
step w_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT count(*) FROM reviews; }
step w_write
{
  INSERT INTO reviews VALUES ('inserted', '0');
  UPDATE reviews SET body = 'new' WHERE body = 'old';
  DELETE FROM reviews WHERE body = 'deleted';
}
step w_install { SELECT connotation_auto_train('reviews', 'body', 'label', 'm'); }
step w_label { SELECT FROM connotation_auto_label('reviews', 'body', 'label', 'm'); }
step w_train { SELECT connotation_train('other', '+', 'm'); }
step w_reset { SELECT FROM connotation_reset('m'); }
step w_drop { SELECT FROM connotation_drop('m'); }
step w_rename { ALTER TYPE sign RENAME VALUE '+' TO 'useless'; }
step w_commit { COMMIT; }

# The installer waits for a writer, and trains on rows that its own snapshot does not see.
permutation i_read_committed w_read_committed w_write i_install w_commit i_commit counts
permutation i_repeatable_read w_read_committed w_write i_install w_commit i_commit counts
permutation i_serializable w_read_committed w_write i_install w_commit i_commit counts

# A writer waits for the installer, and removes counts that its own snapshot does not see.
permutation w_read_committed i_read_committed i_install w_write i_commit w_commit counts
permutation w_repeatable_read i_read_committed i_install w_write i_commit w_commit counts
permutation w_serializable i_read_committed i_install w_write i_commit w_commit counts
permutation w_repeatable_read i_read_committed i_install w_write i_rollback w_commit counts

# Two concurrent installers count each row once.
permutation w_repeatable_read i_read_committed i_install w_install i_commit w_commit counts

# Conflicting operations are rejected even if the other transaction has not yet committed.
permutation w_repeatable_read i_read_committed i_install w_label i_commit w_commit
permutation w_repeatable_read i_read_committed i_install w_reset i_commit w_commit
permutation w_repeatable_read i_read_committed i_install w_drop i_commit w_commit

# Other training is kept, or the installer fails if its snapshot cannot see it.
permutation w_read_committed w_train i_read_committed i_install w_commit i_commit counts
permutation w_read_committed w_train i_repeatable_read i_install w_commit i_commit counts

# The rows are trained under an enum value's new name, whichever transaction comes first.
permutation w_repeatable_read i_read_committed i_install w_rename i_commit w_commit counts
permutation w_read_committed w_rename i_repeatable_read i_install w_commit i_commit counts
