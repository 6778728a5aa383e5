# Transactions that untrain different texts do not wait for each other. Of two that untrain the same
# text, the second waits and fails, also if either has untrained too many texts to lock each one.

setup
{
  SELECT FROM connotation_create('m', method => 'product');
  SELECT FROM connotation_train_from($$VALUES ('red apple', '+'), ('red plum', '+')$$, 'm');
  CREATE PROCEDURE untrain_many() LANGUAGE sql AS $$
    SELECT connotation_train('x' || i, 'u', 'm') FROM generate_series(1, 100) i;
    SELECT connotation_untrain('x' || i, 'u', 'm') FROM generate_series(1, 100) i;
  $$;
}

teardown { DROP PROCEDURE untrain_many; SELECT FROM connotation_drop('m'); }

session a
setup { BEGIN; }
step a_relabel_apple
{
  SELECT connotation_untrain('red apple', '+', 'm'), connotation_train('red apple', '-', 'm');
}
step a_untrain_many { CALL untrain_many(); }
step a_commit { COMMIT; }
step counts { SELECT token, label, count FROM connotation_counts WHERE model = 'm' ORDER BY 1, 2; }

session b
setup { BEGIN; }
step b_relabel_plum
{
  SELECT connotation_untrain('red plum', '+', 'm'), connotation_train('red plum', '0', 'm');
}
step b_untrain_apple { SELECT connotation_untrain('Red apple!', '+', 'm'); }
step b_untrain_many { CALL untrain_many(); }
step b_commit { COMMIT; }

permutation a_relabel_apple b_relabel_plum a_commit b_commit counts
permutation a_relabel_apple b_untrain_apple a_commit b_commit counts
permutation a_untrain_many a_relabel_apple b_untrain_apple a_commit b_commit counts
permutation a_relabel_apple b_untrain_many b_untrain_apple a_commit b_commit counts
