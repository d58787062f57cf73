-- The objects that rest on a table, and the statements that point them at the one that replaces it.

-- The objects of one catalog that refer to any of the relations.
CREATE FUNCTION pg_temp.referring(catalog regclass, relations oid[]) RETURNS SETOF oid
LANGUAGE sql AS $function$
    SELECT DISTINCT objid FROM pg_depend
    WHERE classid = catalog AND refclassid = 'pg_class'::regclass AND refobjid = ANY (relations)
$function$;

-- The materialized views that must be made again, each after those that it reads.
CREATE FUNCTION pg_temp.materialized_views(tab regclass) RETURNS oid[] LANGUAGE sql AS $function$
    WITH RECURSIVE found (relation, depth) AS (
        SELECT tab::oid, 0 UNION
        SELECT ev_class, depth + 1
        FROM found, pg_temp.referring('pg_rewrite', ARRAY[relation]) AS rule
        JOIN pg_rewrite ON pg_rewrite.oid = rule JOIN pg_class ON pg_class.oid = ev_class
        WHERE relkind = 'm' AND ev_class <> relation)
    SELECT ARRAY(SELECT relation FROM found WHERE depth > 0 GROUP BY 1 ORDER BY max(depth), 1)
$function$;

-- The sequences of its serial (a) and identity (i) columns.
CREATE FUNCTION pg_temp.sequences(tab regclass)
RETURNS TABLE (sequence regclass, bare name, col name, identity "char") LANGUAGE sql AS $function$
    SELECT objid::regclass, relname, attname, CASE deptype WHEN 'i' THEN attidentity END
    FROM pg_depend JOIN pg_class ON pg_class.oid = objid
    JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
    WHERE classid = 'pg_class'::regclass AND refclassid = classid AND refobjid = tab
    AND relkind = 'S' AND deptype IN ('a', 'i') ORDER BY attnum
$function$;

-- Those that take or return its rows, or whose parsed body reads it.
CREATE FUNCTION pg_temp.functions(tab regclass)
RETURNS TABLE (function regprocedure, in_signature bool) LANGUAGE sql AS $function$
    SELECT objid::regprocedure, bool_or(refclassid = 'pg_type'::regclass)
    FROM pg_depend JOIN pg_type ON typrelid = tab
    WHERE classid = 'pg_proc'::regclass AND (refclassid = 'pg_class'::regclass AND refobjid = tab OR
          refclassid = 'pg_type'::regclass AND refobjid IN (pg_type.oid, typarray))
    GROUP BY objid ORDER BY objid
$function$;

-- All traits of the relations that are made again, and those of any other that refer to the table.
CREATE FUNCTION pg_temp.keep_dependents(design pg_temp.design, views oid[]) RETURNS void LANGUAGE sql
AS $function$
    INSERT INTO pg_temp.kept SELECT trait.*, relation
    FROM (SELECT unnest(views) UNION ALL
          SELECT sequence FROM pg_temp.sequences(design.tab) WHERE identity IS NOT NULL)
         AS made (relation), pg_temp.traits(relation) AS trait
    WHERE relation = ANY (views) OR kind IN ('privilege', 'comment');

    INSERT INTO pg_temp.kept SELECT trait.*, relation FROM (
        SELECT conrelid, oid, 'foreign key' FROM pg_constraint
        WHERE confrelid = ANY (design.members) AND conparentid = 0
        UNION ALL SELECT tgrelid, oid, '%trigger' FROM pg_trigger
                  WHERE tgconstrrelid = design.tab AND NOT tgisinternal
        UNION ALL SELECT ev_class, oid, 'rule' FROM pg_rewrite
                  WHERE oid IN (SELECT pg_temp.referring('pg_rewrite', design.tab::oid || views))
        UNION ALL SELECT polrelid, oid, 'policy' FROM pg_policy
                  WHERE oid IN (SELECT pg_temp.referring('pg_policy', design.tab::oid || views))
    ) AS referring (relation, oid, pattern), pg_temp.object_traits(relation) AS trait
    WHERE relation <> ALL (design.members) AND object = oid AND kind LIKE pattern ORDER BY oid
$function$;

CREATE FUNCTION pg_temp.sequence_statements(tab regclass) RETURNS SETOF text
LANGUAGE sql AS $function$
    SELECT CASE WHEN identity IS NULL
        THEN format('ALTER SEQUENCE %s OWNED BY %s.%I', sequence, tab, col)
        ELSE format('ALTER TABLE %s ALTER %I ADD GENERATED %s AS IDENTITY (SEQUENCE NAME %s START %s '
                    'INCREMENT %s MINVALUE %s MAXVALUE %s CACHE %s %sCYCLE); ', tab, col,
                    CASE identity WHEN 'a' THEN 'ALWAYS' ELSE 'BY DEFAULT' END, sequence, seqstart,
                    seqincrement, seqmin, seqmax, seqcache, CASE WHEN NOT seqcycle THEN 'NO ' END) ||
             format('SELECT setval(%L, last_value, is_called) FROM partbench_old.%I', sequence, bare)
        END
    FROM pg_temp.sequences(tab) JOIN pg_sequence ON seqrelid = sequence
$function$;

-- One that is dropped and made again also needs its owner, privileges and comment.
CREATE FUNCTION pg_temp.function_statements(tab regclass) RETURNS SETOF text
LANGUAGE sql AS $function$
    SELECT statement FROM pg_temp.functions(tab) JOIN pg_proc ON oid = function, LATERAL (
        SELECT 1, pg_get_functiondef(function)
        UNION ALL SELECT 2, format('ALTER ROUTINE %s OWNER TO %s', function, proowner::regrole)
        UNION ALL SELECT 3, format('REVOKE ALL ON ROUTINE %s FROM PUBLIC', function)
                  WHERE proacl IS NOT NULL
        UNION ALL SELECT 4, format('GRANT EXECUTE ON ROUTINE %s TO %s%s', function,
                         pg_temp.role_name(grantee), CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)
                  FROM aclexplode(proacl) WHERE grantee <> proowner
        UNION ALL SELECT 5, format('COMMENT ON ROUTINE %s IS %L', function, comment)
                  FROM obj_description(function, 'pg_proc') AS comment WHERE comment IS NOT NULL
    ) AS statements (place, statement) WHERE in_signature OR place = 1 ORDER BY function, place
$function$;

-- Views are replaced and not dropped, so whatever rests on them stays.
CREATE FUNCTION pg_temp.view_statements(tab regclass, views oid[]) RETURNS SETOF text
LANGUAGE plpgsql AS $function$
BEGIN
    RETURN QUERY SELECT format('CREATE MATERIALIZED VIEW %s%s AS %s WITH %sDATA', view::regclass,
                               pg_temp.storage_clauses(view), rtrim(pg_get_viewdef(view), ';'),
                               CASE WHEN NOT relispopulated THEN 'NO ' END)
        FROM unnest(views) WITH ORDINALITY AS v (view, place) JOIN pg_class ON oid = view ORDER BY place;
    RETURN QUERY SELECT format('CREATE OR REPLACE VIEW %s%s AS %s', ev_class::regclass,
                               pg_temp.with_options(reloptions), rtrim(pg_get_viewdef(ev_class), ';'))
        FROM pg_temp.referring('pg_rewrite', tab::oid || views) AS rule
        JOIN pg_rewrite ON pg_rewrite.oid = rule JOIN pg_class ON pg_class.oid = ev_class
        WHERE relkind = 'v' AND rulename = '_RETURN' ORDER BY rule;
END $function$;
