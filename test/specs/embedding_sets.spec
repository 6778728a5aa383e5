# Changes to embedding sets wait for each other, and never block or confuse a reader.

setup    { SELECT connotation_load_embeddings($$SELECT 'old', ARRAY[1]$$); }
teardown { SELECT connotation_drop_embeddings('default'); }

session a
step a_begin    { BEGIN; }
step a_load     { SELECT connotation_load_embeddings($$SELECT 'a', ARRAY[1,2]$$); }
step a_commit   { COMMIT; }

session b
step b_begin    { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step b_list     { SELECT name, dimensions FROM connotation_embeddings; }
step b_load     { SELECT connotation_load_embeddings($$SELECT 'b', ARRAY[1,2,3]$$); }
step b_rollback { ROLLBACK; }

permutation a_begin a_load b_list b_load a_commit b_list
permutation b_begin b_list a_load b_list b_load b_rollback b_list
