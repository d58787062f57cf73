-- The statements that make a table again, partitioned or plain, with all that belongs to it. The old
-- one is moved to a schema of its own, which frees every name. It is dropped without CASCADE, so a
-- dependent that was not carried over is an error and not a loss.

-- LIKE would copy a NOT NULL that is NOT VALID as a valid one, so such constraints are dropped here.
CREATE FUNCTION pg_temp.statements_to_move_aside(tab regclass, members oid[], views oid[])
RETURNS SETOF text LANGUAGE sql AS $function$
    VALUES ('SET synchronize_seqscans = off; SET row_security = off; '
            'SET check_function_bodies = off; SET client_min_messages = warning'),
           ('CREATE SCHEMA partbench_old')
    UNION ALL SELECT format('ALTER SEQUENCE %s OWNED BY NONE', sequence)
              FROM unnest(members) AS member, pg_temp.sequences(member) WHERE identity IS NULL
    UNION ALL SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname)
              FROM pg_constraint WHERE confrelid = ANY (members) AND conparentid = 0
              OR conrelid = tab AND contype = 'n' AND (connoinherit OR NOT convalidated)
    UNION ALL SELECT format('DROP TRIGGER %I ON %s', name, holder) FROM pg_temp.kept
              WHERE kind = 'row trigger' AND holder <> tab
    UNION ALL SELECT format('DROP STATISTICS %s.%I', stxnamespace::regnamespace, stxname)
              FROM pg_statistic_ext WHERE stxrelid = ANY (members || views)
    UNION ALL SELECT format('DROP ROUTINE %s', function) FROM pg_temp.functions(tab)
              WHERE in_signature
    UNION ALL SELECT format('ALTER TABLE %s SET SCHEMA partbench_old', relation::regclass)
              FROM unnest(members || views) AS relation
$function$;

CREATE FUNCTION pg_temp.shortened(name text, bytes int) RETURNS text LANGUAGE sql AS $function$
    SELECT left(name, max(i)) FROM generate_series(0, length(name)) AS i
    WHERE octet_length(left(name, i)) <= bytes
$function$;

CREATE FUNCTION pg_temp.leaf_names(old pg_class, parts int) RETURNS text[] LANGUAGE sql AS $function$
    SELECT ARRAY(SELECT format('%s.%I', old.relnamespace::regnamespace, stem || '_p' || i)
                 FROM pg_temp.shortened(old.relname, 54) AS stem, generate_series(1, parts) AS i
                 ORDER BY i)
$function$;

CREATE FUNCTION pg_temp.create_statements(design pg_temp.design, moved text, scheme text,
                                          bounds text[]) RETURNS SETOF text LANGUAGE sql AS $function$
    WITH storage (persistence, clauses) AS (
        SELECT CASE WHEN design.unlogged OR EXISTS (SELECT FROM pg_temp.kept
                    WHERE kind = 'persistence' AND on_leaves) THEN 'UNLOGGED ' END,
               pg_temp.storage_clauses(design.tab))
    SELECT format('CREATE %sTABLE %s (LIKE %s INCLUDING ALL EXCLUDING INDEXES EXCLUDING CONSTRAINTS '
        'EXCLUDING IDENTITY EXCLUDING STATISTICS)%s', CASE design.leaves WHEN '{}' THEN persistence END,
        design.tab, moved, CASE design.leaves WHEN '{}' THEN clauses
        ELSE format(' PARTITION BY %s (%I)', upper(scheme), design.key) END) FROM storage
    UNION ALL SELECT format('CREATE %sTABLE %s PARTITION OF %s %s%s', persistence, leaf, design.tab,
                            bound, clauses)
              FROM storage, unnest(design.leaves, bounds) AS p (leaf, bound)
$function$;

-- Takes back what ALTER DEFAULT PRIVILEGES gives to a new relation.
CREATE FUNCTION pg_temp.revoke_statements(tab regclass, relations text[]) RETURNS SETOF text
LANGUAGE sql AS $function$
    SELECT format('REVOKE ALL ON %s FROM %s', relation, roles) FROM unnest(relations) AS relation,
        (SELECT string_agg(DISTINCT pg_temp.role_name(grantee), ', ')
         FROM pg_default_acl, aclexplode(defaclacl)
         WHERE defaclobjtype = 'r' AND pg_get_userbyid(defaclrole) = current_user
         AND grantee NOT IN (defaclrole, (SELECT relowner FROM pg_class WHERE oid = tab))) AS r (roles)
    WHERE roles IS NOT NULL
$function$;

-- `unit` is that of --interval, and `model` a table whose bounds this one takes. Either may be NULL.
-- The settings make every name qualified, and every value read back as it is.
CREATE FUNCTION pg_temp.partition_by(tab regclass, typed_key text, scheme text, parts int,
                                     unlogged bool, unit text, model regclass)
RETURNS SETOF pg_temp.step
LANGUAGE plpgsql SET search_path = pg_catalog SET DateStyle = ISO SET extra_float_digits = 3
SET row_security = off SET jit = off AS $function$
DECLARE
    key pg_attribute := pg_temp.find_key(tab, typed_key);
    old pg_class := (SELECT pg_class FROM pg_class WHERE oid = tab);
    moved text := format('partbench_old.%I', old.relname);
    views oid[] := pg_temp.materialized_views(tab);
    columns text := (SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum)
                     FROM pg_attribute WHERE attrelid = tab AND attnum > 0 AND NOT attisdropped
                     AND NOT pg_temp.is_generated(pg_attribute));
    design pg_temp.design;
    nullable bool;
    bounds text[];
    changes text[];
BEGIN
    design.tab := tab;
    design.members := ARRAY(WITH RECURSIVE tree (member) AS (SELECT tab::oid UNION ALL
        SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = member) TABLE tree);
    design.key := key.attname;
    design.leaves := pg_temp.leaf_names(old, parts);
    design.stem := pg_temp.shortened(old.relname, 44);
    design.unlogged := unlogged;
    EXECUTE format('SELECT EXISTS (SELECT FROM %s WHERE %I IS NULL)', tab, key.attname)
        INTO design.has_nulls;

    TRUNCATE pg_temp.kept RESTART IDENTITY;
    PERFORM pg_temp.keep_own(design);
    RETURN QUERY SELECT * FROM pg_temp.keep_shared(design);
    PERFORM pg_temp.keep_dependents(design, views);
    RETURN QUERY SELECT NULL, format('Every design lacks %s of %s.',
                                     pg_temp.describe(kind, name, kept.parts), holder), NULL
                 FROM pg_temp.kept JOIN pg_temp.kinds USING (kind) WHERE stage = 'never' ORDER BY number;
    -- A default partition spoils ordered scans, so there is none for NULLs that nothing would write.
    nullable := NOT pg_temp.key_refuses_nulls(design);
    IF scheme = 'range' AND nullable AND key.atthasdef AND NOT design.has_nulls THEN
        nullable := false;
        RETURN QUERY SELECT NULL, format('No partition takes a NULL in %I, which has a default and holds '
                                         'none.', key.attname), format('NULL in %I', key.attname);
    END IF;
    IF model IS NULL THEN
        SELECT * INTO bounds, changes FROM pg_temp.partition_bounds(tab, key.attname, scheme, parts,
                                                                    unit, nullable, design.has_nulls);
    ELSE
        bounds := pg_temp.same_bounds(model, design.has_nulls AND scheme <> 'hash');
        design.leaves := pg_temp.leaf_names(old, cardinality(bounds));
    END IF;
    RETURN QUERY SELECT NULL, unnest(changes), NULL;

    RETURN QUERY SELECT pg_temp.statements_to_move_aside(tab, design.members, views), NULL, NULL;
    RETURN QUERY SELECT pg_temp.create_statements(design, moved, scheme, bounds), NULL, NULL;
    RETURN QUERY SELECT * FROM pg_temp.trait_steps(design, true, 'empty');
    RETURN QUERY SELECT format('INSERT INTO %s (%s) SELECT %2$s FROM %s', tab, columns, moved),
                        NULL, NULL;
    RETURN QUERY SELECT pg_temp.sequence_statements(tab), NULL, NULL;
    RETURN QUERY SELECT pg_temp.function_statements(tab), NULL, NULL;
    RETURN QUERY SELECT * FROM pg_temp.trait_steps(design, true, 'loaded');
    RETURN QUERY SELECT pg_temp.view_statements(tab, views), NULL, NULL;
    RETURN QUERY SELECT pg_temp.revoke_statements(tab, tab::text || design.leaves ||
                                                       views::regclass[]::text[]), NULL, NULL;
    RETURN QUERY SELECT * FROM pg_temp.trait_steps(design, false, 'empty', 'loaded', 'last');
    RETURN QUERY SELECT * FROM pg_temp.trait_steps(design, true, 'last');
    -- The old table's own policies and rules may read the old views, which in turn read it.
    RETURN QUERY SELECT format('DROP %s %I ON %s', upper(kind), name, moved), NULL, NULL
                 FROM pg_temp.kept WHERE kind IN ('policy', 'rule') AND holder = tab AND NOT shared
                 AND views <> '{}';
    RETURN QUERY SELECT format('DROP MATERIALIZED VIEW partbench_old.%I', relname), NULL, NULL
                 FROM unnest(views) WITH ORDINALITY AS v (view, place) JOIN pg_class ON oid = view
                 ORDER BY place DESC;
    RETURN QUERY SELECT unnest(ARRAY['DROP TABLE ' || moved, 'DROP SCHEMA partbench_old', 'RESET ALL']),
                        NULL, NULL;
END $function$;

-- What the plan needs to know of a key: how many partitions its table has now, and how many each of
-- the units would give. `counts` is NULL if the column holds no times.
CREATE FUNCTION pg_temp.survey_key(tab regclass, typed_key text, units text[], OUT name text,
                                   OUT partitions bigint, OUT counts int[])
LANGUAGE plpgsql SET search_path = pg_catalog SET row_security = off SET jit = off AS $function$
DECLARE
    key pg_attribute := pg_temp.find_key(tab, typed_key);
    span pg_temp.span;
BEGIN
    name := tab;
    partitions := (WITH RECURSIVE tree (member) AS (SELECT tab::oid UNION ALL
                       SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = member)
                   SELECT count(*) FROM tree JOIN pg_class ON oid = member
                   WHERE relispartition AND relkind <> 'p');
    IF units <> '{}' THEN
        span := pg_temp.time_span(tab, key.attname);
        counts := (SELECT array_agg(pg_temp.interval_count(span, unit) + span.has_nulls::int ORDER BY i)
                   FROM unnest(units) WITH ORDINALITY AS u (unit, i) WHERE span.first IS NOT NULL);
    END IF;
END $function$;
