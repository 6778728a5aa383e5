-- Catalog comments, signatures, volatility and parallel safety.
CREATE TEMP VIEW members AS
  SELECT classid, objid, (pg_identify_object(classid, objid, 0)).*
  FROM pg_depend JOIN pg_extension e ON refclassid = e.tableoid AND refobjid = e.oid
  WHERE extname = 'connotation' AND classid <> 'pg_type'::regclass;

-- Every object has the prefix and a comment. The comment on a public function or view names its
-- access level.
SELECT type, bool_and(identity ~ '(^|\.)connotation_') AS prefixed,
       bool_and(coalesce(description, '') ~ '^[A-Z].*\.$') AS described,
       bool_and(description ~ '^Internal: |Needs \w+ access') AS names_access
FROM members LEFT JOIN pg_description ON (classoid, objoid, objsubid) = (classid, objid, 0)
GROUP BY 1 ORDER BY 1;

-- Users' SQL depends on these names, arguments and columns. Whatever writes is volatile and
-- parallel unsafe. Nothing is immutable, as models change, and nothing runs as its owner.
\pset format unaligned
\pset tuples_only on
SELECT format(E'%s(%s)\n  %s\n  volatility %s, parallel %s', proname, pg_get_function_arguments(oid),
              pg_get_function_result(oid), provolatile, proparallel)
FROM members JOIN pg_proc ON (tableoid, oid) = (classid, objid)
WHERE obj_description(oid, 'pg_proc') !~ '^Internal' ORDER BY proname, oid;

SELECT relname, string_agg(attname, ', ' ORDER BY attnum)
FROM members JOIN pg_class c ON (c.tableoid, c.oid) = (classid, objid)
     JOIN pg_attribute ON attrelid = c.oid
WHERE relkind = 'v' GROUP BY 1 ORDER BY 1;

SELECT count(*) FROM members JOIN pg_proc ON (tableoid, oid) = (classid, objid)
WHERE prosecdef OR proleakproof OR (provolatile = 'i' AND prokind <> 'a')
      OR (provolatile = 'v' AND proparallel <> 'u');
