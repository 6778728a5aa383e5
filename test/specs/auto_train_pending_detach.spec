# An interrupted DETACH PARTITION CONCURRENTLY leaves a partition pending. Its triggers still fire,
# so its rows are untrained when it is dropped or the detachment is finalized.

setup
{
  CREATE TABLE reviews (id integer, body text, label text) PARTITION BY LIST (id);
  CREATE TABLE kept PARTITION OF reviews FOR VALUES IN (1);
  CREATE TABLE pending PARTITION OF reviews FOR VALUES IN (2);
  INSERT INTO reviews VALUES (1, 'one', '+'), (2, 'two', '-');
  SELECT FROM connotation_create('m', method => 'product');
  SELECT FROM connotation_auto_train('reviews', 'body', 'label', 'm');
}

teardown
{
  SET client_min_messages = warning;
  DROP TABLE IF EXISTS reviews, pending;
  SELECT FROM connotation_drop('m');
}

session a
step a_read { BEGIN; SELECT count(*) FROM reviews; }
step a_commit { COMMIT; }

session b
setup { SET lock_timeout = '10ms'; }
step b_detach { ALTER TABLE reviews DETACH PARTITION pending CONCURRENTLY; }
step b_check
{
  RESET lock_timeout;
  SELECT inhdetachpending FROM pg_inherits WHERE inhrelid = 'pending'::regclass;
}
step b_drop { DROP TABLE pending; }
step b_finalize { ALTER TABLE reviews DETACH PARTITION pending FINALIZE; }
step counts { SELECT token, label, count FROM connotation_counts WHERE model = 'm' ORDER BY 1, 2; }

permutation a_read b_detach(*) b_check a_commit b_drop counts
permutation a_read b_detach(*) b_check a_commit b_finalize counts
