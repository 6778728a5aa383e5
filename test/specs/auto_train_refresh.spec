# connotation_refresh counts each row once, whatever other transactions are doing. Each row has a
# unique word, and "extra" was trained separately from the table.

setup
{
  CREATE TABLE reviews (id integer, body text, label text) PARTITION BY LIST (id);
  CREATE TABLE part PARTITION OF reviews FOR VALUES IN (1, 2);
  CREATE TABLE detached AS SELECT 3 AS id, 'three' AS body, '0' AS label;
  INSERT INTO reviews VALUES (1, 'one', '+');
  SELECT FROM connotation_create('m', method => 'product');
  SELECT FROM connotation_auto_train('reviews', 'body', 'label', 'm');
  SELECT FROM connotation_train('extra', '+', 'm');
}

teardown
{
  DROP TABLE reviews, detached;
  SELECT FROM connotation_drop('m');
}

session maintainer
step m_read_committed { BEGIN ISOLATION LEVEL READ COMMITTED; SELECT; }
step m_repeatable_read { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT; }
step m_refresh { SELECT connotation_refresh('m'); }
step m_create { SELECT FROM connotation_create('m'); }
step m_commit { COMMIT; }
step counts { SELECT token, label, count FROM connotation_counts WHERE model = 'm' ORDER BY 1, 2; }

session writer
step w_read_committed { BEGIN ISOLATION LEVEL READ COMMITTED; SELECT; }
step w_repeatable_read { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT; }
step w_write { UPDATE reviews SET body = 'uno'; INSERT INTO reviews VALUES (2, 'two', '-'); }
step w_attach { ALTER TABLE reviews ATTACH PARTITION detached FOR VALUES IN (3); }
step w_truncate { TRUNCATE part; }
step w_commit { COMMIT; }

# A refresh waits for a writer, and then sees its rows and partitions, or fails.
permutation w_read_committed w_write m_refresh w_commit counts
permutation w_read_committed w_attach m_refresh w_commit counts
permutation w_read_committed w_truncate m_refresh w_commit counts
permutation m_repeatable_read w_read_committed w_write m_refresh w_commit m_commit counts

# A writer waits for a refresh, and applies its changes to the new counts.
permutation w_read_committed m_read_committed m_refresh w_write m_commit w_commit counts
permutation w_repeatable_read m_read_committed m_refresh w_write m_commit w_commit counts

# Creating a model that exists fails at once, instead of queueing ahead of later writers.
permutation w_read_committed w_write m_create w_commit
