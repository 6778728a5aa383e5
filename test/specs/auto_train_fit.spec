# A fit counts the examples of a label that has no counts. It must not treat a label as new because
# its last row was deleted after the fit's query began.

setup
{
  CREATE TABLE reviews (body text, label text);
  INSERT INTO reviews VALUES ('one', '+'), ('two', '-'), ('three', '0');
  SELECT FROM connotation_create('m');
  SELECT FROM connotation_auto_train('reviews', 'body', 'label', 'm');
  CREATE VIEW blocking_reviews AS SELECT body, label FROM reviews, pg_advisory_xact_lock(1);
}

teardown
{
  DROP VIEW blocking_reviews;
  DROP TABLE reviews;
  SELECT FROM connotation_drop('m');
}

session fitter
setup { SET client_min_messages = warning; }
step fit { SELECT connotation_fit('TABLE blocking_reviews', 'm'); }
step counts
{
  SELECT token, label, count FROM connotation_counts WHERE model = 'm' AND kind = 'word' ORDER BY 1;
}

session writer
step delete { BEGIN; SELECT FROM pg_advisory_xact_lock(1); DELETE FROM reviews WHERE label = '0'; }
step commit { COMMIT; }

permutation delete fit commit counts
