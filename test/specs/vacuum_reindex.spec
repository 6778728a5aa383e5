# REINDEX, CREATE INDEX and VACUUM FULL work on the extension's tables while other sessions train
# and read.

setup
{
  DO $$ BEGIN PERFORM connotation_train('apple', '+'), connotation_train('pear', '-'); END $$;
  CREATE PROCEDURE discard_result(anyelement) LANGUAGE sql AS '';
}

teardown
{
  DROP PROCEDURE discard_result;
  DROP EXTENSION connotation;
  CREATE EXTENSION connotation;
}

session old
step snapshot   { BEGIN ISOLATION LEVEL REPEATABLE READ; CALL discard_result(1); }
step o_classify      { SELECT connotation_classify('apple', threshold => 0); }
step o_commit   { COMMIT; }

session dba
step d_begin          { BEGIN; }
step reindex_segments { REINDEX TABLE CONCURRENTLY connotation_segments; }
step reindex_pages    { REINDEX TABLE CONCURRENTLY connotation_pages; }
step add_index        { CREATE INDEX ON connotation_segments (format); }
step vacuum_full      { VACUUM FULL connotation_segments, connotation_pages, connotation_pending; }
step add_trigger
{
  CREATE TRIGGER copier BEFORE UPDATE ON connotation_pages
    FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
}
step reinstall        { DROP EXTENSION connotation; CREATE EXTENSION connotation; }
step d_commit         { COMMIT; }

session user
setup           { SET enable_seqscan = off; }
step train      { CALL discard_result(connotation_train('plum', '0')); }
step reset      { CALL discard_result(connotation_reset('default')); }
step by_index   { SELECT count(*) FROM connotation_segments WHERE format > 0; }
step counts
{
  SELECT string_agg(token || label || count, ' ' ORDER BY token) AS counts
  FROM connotation_counts WHERE kind = 'word';
}

# The old snapshot blocks the rebuild after it has scanned the table, so only the trainer can insert
# its rows into the new index.
permutation snapshot reindex_segments train o_commit counts
permutation snapshot reindex_pages train o_commit counts

permutation add_index train by_index
permutation snapshot reset vacuum_full o_classify o_commit counts

# A tool that copies a table by triggers would miss the training, so the training fails instead.
permutation add_trigger train counts

permutation counts reinstall train counts
permutation counts d_begin reinstall train d_commit counts
