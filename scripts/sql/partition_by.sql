-- The statements that make a table again, partitioned or plain, with all that belongs to it. The old
-- one is moved to a schema of its own, which frees every name. It is dropped without CASCADE, so a
-- dependent that was not carried over is an error and not a loss.

-- As SQL would find it, or else by its bare name, in the one schema that has it.
CREATE FUNCTION pg_temp.find_table(typed text) RETURNS regclass LANGUAGE plpgsql AS $function$
DECLARE
    tab regclass;
    words text[];
    named regclass[];
BEGIN
    BEGIN
        words := parse_ident(typed);
        tab := to_regclass(typed);
    EXCEPTION WHEN invalid_parameter_value OR syntax_error OR invalid_name OR feature_not_supported
        THEN NULL;
    END;
    named := ARRAY(SELECT oid FROM pg_class WHERE relkind IN ('r', 'p') AND oid >= 16384
                   AND (relname = typed OR ARRAY[relname::text] = words) ORDER BY oid);
    IF tab IS NULL AND cardinality(named) > 1 THEN
        RAISE 'several tables are named %: %', typed, array_to_string(named, ', ')
            USING HINT = 'Write SCHEMA.TABLE:COLUMN.';
    ELSIF tab IS NULL AND named = '{}' THEN
        RAISE 'the setup makes no table %', typed USING HINT = 'It makes: ' || coalesce(
            (SELECT string_agg(oid::regclass::text, ', ' ORDER BY oid) FROM pg_class
             WHERE relkind IN ('r', 'p') AND NOT relispartition AND oid >= 16384), 'none') || '.';
    END IF;
    RETURN coalesce(tab, named[1]);
END $function$;

CREATE FUNCTION pg_temp.is_generated(col pg_attribute) RETURNS bool LANGUAGE sql
AS $function$ SELECT coalesce(to_jsonb(col) ->> 'attgenerated', '') <> '' $function$;

-- Refuses a table or a column that cannot be used.
CREATE FUNCTION pg_temp.find_key(tab regclass, typed text) RETURNS pg_attribute
LANGUAGE plpgsql AS $function$
DECLARE
    key pg_attribute;
    old pg_class := (SELECT pg_class FROM pg_class WHERE oid = tab);
BEGIN
    SELECT * INTO key FROM pg_attribute WHERE attrelid = tab AND attnum > 0 AND NOT attisdropped
    AND (attname IN (typed, lower(typed)) OR '"' || replace(attname, '"', '""') || '"' = typed)
    ORDER BY attname = lower(typed) DESC;
    IF old.relkind NOT IN ('r', 'p') OR tab::oid < 16384 THEN
        RAISE '% is not a table of the setup', tab;
    ELSIF old.relispartition THEN
        RAISE '% is a partition', tab USING HINT = 'Name the table that it is part of.';
    ELSIF old.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE tab IN (inhrelid, inhparent))
    THEN
        RAISE '% uses inheritance, which a partitioned table cannot', tab
            USING HINT = 'Copy its rows into one plain table in the setup, and name that.';
    ELSIF key.attname IS NULL THEN
        RAISE '% has no column %', tab, typed USING HINT = 'It has: ' ||
            (SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum) FROM pg_attribute
             WHERE attrelid = tab AND attnum > 0 AND NOT attisdropped) || '.';
    ELSIF pg_temp.is_generated(key) THEN
        RAISE '% is a generated column, which cannot be a partition key', quote_ident(key.attname);
    END IF;
    RETURN key;
END $function$;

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

CREATE FUNCTION pg_temp.statements_to_move_aside(tab regclass, members oid[], views oid[])
RETURNS SETOF text LANGUAGE sql AS $function$
    VALUES ('SET synchronize_seqscans = off; SET row_security = off; '
            'SET check_function_bodies = off; SET client_min_messages = warning'),
           ('CREATE SCHEMA partbench_old')
    UNION ALL SELECT format('ALTER SEQUENCE %s OWNED BY NONE', sequence)
              FROM pg_temp.sequences(tab) WHERE identity IS NULL
    UNION ALL SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname)
              FROM pg_constraint WHERE contype = 'f' AND confrelid = tab AND conparentid = 0
    UNION ALL SELECT format('DROP STATISTICS %s.%I', stxnamespace::regnamespace, stxname)
              FROM pg_statistic_ext WHERE stxrelid = tab
    UNION ALL SELECT format('DROP ROUTINE %s', function) FROM pg_temp.functions(tab)
              WHERE in_signature
    UNION ALL SELECT format('ALTER TABLE %s SET SCHEMA partbench_old', relation::regclass)
              FROM unnest(members || views) AS relation
$function$;

CREATE FUNCTION pg_temp.column_statements(tab regclass) RETURNS SETOF text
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
    UNION ALL SELECT format('ALTER TABLE %s ALTER %I SET STATISTICS %s', tab, attname, attstattarget)
              FROM pg_attribute WHERE attrelid = tab AND attnum > 0 AND NOT attisdropped
              AND attstattarget >= 0
    UNION ALL SELECT format('ALTER TABLE %s ALTER %I SET (%s)', tab, attname,
                            array_to_string(attoptions, ', '))
              FROM pg_attribute WHERE attrelid = tab AND NOT attisdropped AND attoptions IS NOT NULL
    UNION ALL SELECT pg_get_statisticsobjdef(oid) FROM pg_statistic_ext WHERE stxrelid = tab
$function$;

-- The settings make every name qualified, and every value read back as it is.
CREATE FUNCTION pg_temp.partition_by(tab regclass, typed_key text, scheme text, parts int,
                                     unlogged bool) RETURNS SETOF pg_temp.step
LANGUAGE plpgsql SET search_path = pg_catalog SET DateStyle = ISO SET extra_float_digits = 3
SET row_security = off AS $function$
DECLARE
    key pg_attribute := pg_temp.find_key(tab, typed_key);
    old pg_class := (SELECT pg_class FROM pg_class WHERE oid = tab);
    moved text := format('partbench_old.%I', old.relname);
    members oid[] := ARRAY(WITH RECURSIVE tree (member) AS (SELECT tab::oid UNION ALL
        SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = member) TABLE tree);
    views oid[] := pg_temp.materialized_views(tab);
    -- A partitioned table has no storage, so one of its leaves speaks for it.
    stored pg_class := (SELECT pg_class FROM pg_class WHERE oid = ANY (members) AND relkind = 'r'
                        ORDER BY oid LIMIT 1);
    persistence text := CASE WHEN unlogged OR stored.relpersistence = 'u' THEN 'UNLOGGED ' END;
    options text := pg_temp.with_options(stored.reloptions || ARRAY(
        SELECT 'toast.' || unnest(reloptions) FROM pg_class WHERE oid = stored.reltoastrelid));
    columns text := (SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum)
                     FROM pg_attribute WHERE attrelid = tab AND attnum > 0 AND NOT attisdropped
                     AND NOT pg_temp.is_generated(pg_attribute));
    stem text := old.relname;
    has_nulls bool;
    leaves text[];
    bounds text[];
    changes text[];
BEGIN
    options := replace(options, ' WITH ()', '');
    WHILE octet_length(stem) > 54 LOOP
        stem := left(stem, -1);
    END LOOP;
    leaves := ARRAY(SELECT format('%s.%I', old.relnamespace::regnamespace, stem || '_p' || i)
                    FROM generate_series(1, parts) AS i);
    EXECUTE format('SELECT EXISTS (SELECT FROM %s WHERE %I IS NULL)', tab, key.attname)
        INTO has_nulls;
    SELECT * INTO bounds, changes FROM pg_temp.partition_bounds(tab, key.attname, scheme, parts,
        has_nulls OR NOT key.attnotnull AND
                     NOT EXISTS (SELECT FROM pg_index WHERE indrelid = tab AND indisprimary));
    IF EXISTS (SELECT FROM pg_index WHERE indrelid = ANY (members[2:])
               AND indexrelid NOT IN (SELECT inhrelid FROM pg_inherits)) OR
       EXISTS (SELECT FROM pg_trigger WHERE tgrelid = ANY (members[2:]) AND NOT tgisinternal
               AND tgname NOT IN (SELECT tgname FROM pg_trigger WHERE tgrelid = tab)) OR
       EXISTS (SELECT FROM pg_constraint WHERE conrelid = ANY (members[2:])
               AND contype IN ('c', 'f') AND coninhcount = 0 AND conparentid = 0) THEN
        changes := changes || format('Every design lacks the indexes, constraints and triggers '
                                     'that only single partitions of %s had.', tab);
    END IF;
    RETURN QUERY SELECT NULL, unnest(changes);

    RETURN QUERY SELECT pg_temp.statements_to_move_aside(tab, members, views), NULL;
    RETURN QUERY SELECT format('CREATE %sTABLE %s (LIKE %s INCLUDING ALL EXCLUDING INDEXES EXCLUDING '
        'CONSTRAINTS EXCLUDING IDENTITY EXCLUDING STATISTICS)%s',
        CASE parts WHEN 0 THEN persistence END, tab, moved, CASE parts WHEN 0 THEN options
        ELSE format(' PARTITION BY %s (%I)', upper(scheme), key.attname) END), NULL;
    RETURN QUERY SELECT format('CREATE %sTABLE %s PARTITION OF %s %s%s', persistence, leaf, tab,
                               bound, options), NULL FROM unnest(leaves, bounds) AS p (leaf, bound);
    RETURN QUERY SELECT format('INSERT INTO %s (%s) SELECT %2$s FROM %s', tab, columns, moved), NULL;
    RETURN QUERY SELECT pg_temp.privilege_statements(tab, leaves), NULL;
    RETURN QUERY SELECT pg_temp.column_statements(tab), NULL;
    RETURN QUERY SELECT pg_get_functiondef(function), NULL FROM pg_temp.functions(tab);
    RETURN QUERY SELECT * FROM pg_temp.index_steps(tab, key, parts > 0, has_nulls);
    RETURN QUERY SELECT * FROM pg_temp.constraint_steps(tab, key, leaves);
    RETURN QUERY SELECT * FROM pg_temp.trigger_steps(tab, leaves);
    RETURN QUERY SELECT pg_temp.reader_statements(tab, views), NULL;
    RETURN QUERY SELECT format('ALTER TABLE %s %s ROW LEVEL SECURITY', tab, mode), NULL
                 FROM (VALUES ('ENABLE', old.relrowsecurity), ('FORCE', old.relforcerowsecurity))
                      AS modes (mode, wanted) WHERE wanted;
    RETURN QUERY SELECT format('DROP MATERIALIZED VIEW partbench_old.%I', relname), NULL
                 FROM unnest(views) WITH ORDINALITY AS v (view, place) JOIN pg_class ON oid = view
                 ORDER BY place DESC;
    RETURN QUERY VALUES ('DROP TABLE ' || moved, NULL), ('DROP SCHEMA partbench_old', NULL),
                        ('RESET ALL', NULL);
END $function$;

