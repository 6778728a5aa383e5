# A cursor that fails loses its locks at ROLLBACK TO, but not the rows that it wrote before the
# savepoint. The model must stay locked for as long as those rows exist.

setup
{
  DO $$ BEGIN PERFORM connotation_create('m', ARRAY['a', 'b']); END $$;
  CREATE PROCEDURE fail_cursor(name refcursor) LANGUAGE plpgsql AS $$
  BEGIN
    MOVE name;
  EXCEPTION WHEN division_by_zero THEN
  END
  $$;
}

teardown
{
  DROP PROCEDURE fail_cursor;
  DO $$ BEGIN PERFORM connotation_drop('m'); END $$;
}

session a
step a_begin { BEGIN; }
step a_train
{
  DECLARE c CURSOR FOR SELECT 1 / n, connotation_train('apple', 'a', 'm') FROM generate_series(1, 0, -1) n;
  MOVE c;
}
step a_untrain
{
  DECLARE c CURSOR FOR SELECT 1 / n, connotation_untrain('apple', 'a', 'm') FROM generate_series(1, 0, -1) n;
  MOVE c;
}
step a_fail   { CALL fail_cursor('c'); }
step a_commit { COMMIT; }

session b
step b_recreate { DO $$ BEGIN PERFORM connotation_drop('m'), connotation_create('m', ARRAY['x', 'y']); END $$; }
step b_train    { DO $$ BEGIN PERFORM connotation_train('apple', 'a', 'm'); END $$; }
step b_untrain  { SELECT connotation_untrain('apple', 'a', 'm'); }
step totals     { SELECT label, texts FROM connotation_labels WHERE model = 'm' ORDER BY 1; }

permutation a_begin a_train a_fail b_recreate a_commit totals
permutation b_train a_begin a_untrain a_fail b_untrain a_commit totals
