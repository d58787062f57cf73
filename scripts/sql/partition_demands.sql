-- The steps that give a design its traits, changed as PostgreSQL demands of a partitioned table.

-- Whether a key of each old partition holds over the rows of all. It is tried on a copy.
CREATE FUNCTION pg_temp.holds_overall(one pg_temp.kept) RETURNS bool LANGUAGE plpgsql AS $function$
BEGIN
    EXECUTE format('CREATE TEMP TABLE partbench_trial AS SELECT %s FROM %s',
                   (SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
                    WHERE attrelid = one.holder AND attnum > 0 AND NOT attisdropped
                    AND strpos(one.parts[1], quote_ident(attname)) > 0), one.holder);
    EXECUTE format(one.command, VARIADIC '{pg_temp.partbench_trial,trial_key,pg_temp}' || one.parts);
    DROP TABLE pg_temp.partbench_trial;
    RETURN true;
EXCEPTION WHEN unique_violation OR exclusion_violation THEN
    RETURN false;
END $function$;

-- Gives an index the traits that refer to it. A partition's index takes its name from PostgreSQL when
-- it is made through the parent, so that is looked up once it exists.
CREATE FUNCTION pg_temp.index_use_steps(design pg_temp.design, one pg_temp.kept, use pg_temp.kept)
RETURNS SETOF text LANGUAGE sql AS $function$
    SELECT format(use.command, VARIADIC ARRAY[relation, name, schema] || use.parts)
    FROM pg_temp.targets(design, one) WHERE use.on_holder OR one.shared
    UNION ALL SELECT format('DO %L', format('DECLARE command text; BEGIN FOR command IN '
        'SELECT format(%L, VARIADIC ARRAY[indrelid::regclass::text, relname::text, %L] || %L::text[]) '
        'FROM pg_inherits JOIN pg_index ON indexrelid = inhrelid JOIN pg_class ON oid = inhrelid '
        'WHERE inhparent = %L::regclass LOOP EXECUTE command; END LOOP; END',
        use.command, one.schema, use.parts, format('%I.%I', one.schema, one.name)))
    WHERE use.on_leaves AND NOT one.shared AND design.leaves <> '{}'
$function$;

CREATE FUNCTION pg_temp.index_steps(design pg_temp.design, one pg_temp.kept)
RETURNS SETOF pg_temp.step LANGUAGE plpgsql AS $function$
DECLARE
    uses pg_temp.kept[] := ARRAY(SELECT kept FROM pg_temp.kept JOIN pg_temp.kinds USING (kind)
        WHERE stage = 'index' AND holder = one.holder AND parts[1:2] = one.parts[1:2] ORDER BY number);
    partitioned bool := one.holder = design.tab AND design.leaves <> '{}';
    identifies bool := true; -- whether it can still be a replica identity
    old record;
    what text;
    use pg_temp.kept;
BEGIN
    SELECT contype, attnotnull AND NOT design.has_nulls AS not_null,
           attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1]) AND (contype IS DISTINCT FROM 'x' OR
               EXISTS (SELECT FROM pg_operator WHERE oprname = '='
                       AND oid = conexclop[array_position(conkey, attnum)])) AS has_key,
           (SELECT string_agg(pg_get_indexdef(indexrelid, i, true), ', ' ORDER BY i)
            FROM generate_series(1, indnkeyatts) AS i) AS columns
    INTO old FROM pg_index LEFT JOIN pg_attribute ON attrelid = indrelid AND attname = design.key
    LEFT JOIN pg_constraint ON conindid = indexrelid AND contype IN ('p', 'u', 'x')
    WHERE indexrelid = one.object;
    what := CASE old.contype WHEN 'p' THEN 'primary key' WHEN 'u' THEN 'unique constraint'
                             WHEN 'x' THEN 'exclusion constraint' ELSE 'unique index' END;
    IF one.kind = 'index' THEN
        NULL;
    ELSIF one.shared AND NOT (partitioned AND old.has_key AND pg_temp.is_partitioned_by(design)) AND
          NOT pg_temp.holds_overall(one) THEN
        one.kind := 'index';
        RETURN QUERY SELECT NULL, format('The %s on (%s) of each partition is only an index, as rows of '
            'different partitions conflict.', what, old.columns), format('%s (%s)', what, old.columns);
    ELSIF NOT partitioned THEN
        NULL;
    ELSIF one.shared THEN
        RETURN QUERY SELECT NULL, format('The %s on (%s) is on each partition, as it was, and holds '
            'only within one.', what, old.columns),
            format('%s (%s) across partitions', what, old.columns) WHERE NOT old.has_key;
    ELSIF old.contype = 'x' AND (pg_temp.release() < 17 OR NOT old.has_key) THEN
        one.kind := 'index';
        RETURN QUERY SELECT NULL, format('The exclusion constraint %I is only an index, and enforces '
            'nothing.', one.name), format('exclusion constraint %I', one.name);
    ELSIF NOT old.has_key THEN
        one.parts := ARRAY[pg_temp.with_column(one.parts[1], design.key), one.parts[2],
                           pg_temp.with_column(one.parts[3], design.key)];
        RETURN QUERY SELECT NULL, format('The %s %I gains %I, so its own columns may now repeat.', what,
                                         one.name, design.key), format('unique (%s)', old.columns);
        identifies := old.not_null OR pg_temp.key_refuses_nulls(design);
        IF old.contype = 'p' AND design.has_nulls THEN
            one.parts[3] := regexp_replace(one.parts[3], '^PRIMARY KEY', 'UNIQUE');
            RETURN QUERY SELECT NULL, format('The primary key %I is only UNIQUE, as %I has NULLs.',
                                             one.name, design.key), format('primary key %I', one.name);
        ELSIF old.contype = 'p' AND NOT old.not_null THEN
            RETURN QUERY SELECT NULL, format('%I becomes NOT NULL, as part of the primary key.',
                                             design.key), NULL;
        END IF;
    END IF;
    IF one.kind = 'index' THEN
        one.command := 'CREATE INDEX %2$I ON %1$s %4$s';
        one.parts := one.parts[1:2];
        identifies := false;
    END IF;
    RETURN QUERY SELECT * FROM pg_temp.trait_statements(design, one);
    FOREACH use IN ARRAY uses LOOP
        CONTINUE WHEN use.kind = 'replica identity index' AND NOT identifies;
        RETURN QUERY SELECT pg_temp.index_use_steps(design, one, use), NULL, NULL;
    END LOOP;

    -- A published table without a replica identity refuses UPDATE and DELETE.
    IF NOT identifies AND ('replica identity index' IN (SELECT kind FROM unnest(uses)) OR
        old.contype = 'p' AND NOT EXISTS (SELECT FROM pg_temp.kept WHERE kind LIKE 'replica identity%')
        AND EXISTS (SELECT FROM pg_publication_tables
                    WHERE format('%I.%I', schemaname, tablename)::regclass = ANY (design.members))) THEN
        RETURN QUERY SELECT NULL, format('The replica identity is FULL, as the key on (%s) cannot '
                                         'identify a row.', old.columns), NULL;
        RETURN QUERY SELECT format('ALTER TABLE %s REPLICA IDENTITY FULL', relation), NULL, NULL
                     FROM unnest(design.tab::text || design.leaves) AS relation;
    END IF;
END $function$;

-- Whether the old table and all levels below it are partitioned by the design's key alone.
CREATE FUNCTION pg_temp.is_partitioned_by(design pg_temp.design) RETURNS bool LANGUAGE sql
AS $function$
    SELECT bool_and(partnatts = 1 AND partattrs[0] = attnum) FROM pg_partitioned_table
    JOIN pg_attribute ON attrelid = partrelid AND attname = design.key
    WHERE partrelid = ANY (design.members)
$function$;

-- Whether the key is NOT NULL in a partitioned design. It becomes so if it joins the primary key.
CREATE FUNCTION pg_temp.key_refuses_nulls(design pg_temp.design) RETURNS bool LANGUAGE sql
AS $function$
    SELECT NOT design.has_nulls AND (
        EXISTS (SELECT FROM pg_index WHERE indrelid = design.tab AND indisprimary) OR
        EXISTS (SELECT FROM pg_temp.kept WHERE holder = design.tab AND kind = 'NOT NULL'
                AND parts[1] = quote_ident(design.key)))
$function$;

-- A check, a foreign key from the table or to it, or a NOT NULL that is NOT VALID or NO INHERIT.
CREATE FUNCTION pg_temp.constraint_steps(design pg_temp.design, one pg_temp.kept)
RETURNS SETOF pg_temp.step LANGUAGE plpgsql AS $function$
DECLARE
    old pg_constraint := (SELECT c FROM pg_constraint c WHERE oid = one.object);
    key int2 := (SELECT attnum FROM pg_attribute WHERE attrelid = design.tab AND attname = design.key);
    obstacle text := CASE
        WHEN old.confrelid = ANY (design.members[2:]) THEN 'it refers to one of the old partitions'
        WHEN old.confrelid <> design.tab OR design.leaves = '{}' THEN NULL
        WHEN key <> ALL (old.confkey) THEN format('it would have to include %I', design.key)
        WHEN pg_temp.release() < 12 THEN 'none can refer to a partitioned table before PostgreSQL 12'
        END;
BEGIN
    IF obstacle IS NOT NULL THEN
        RETURN QUERY SELECT NULL, format('The foreign key %I of %s is dropped, as %s.', one.name,
            one.holder, obstacle), format('%sforeign key from %s', CASE WHEN 'c' IN (old.confdeltype,
                old.confupdtype) THEN 'cascading ' END, (SELECT quote_ident(relname) FROM pg_class
                                                         WHERE oid = one.holder));
        RETURN;
    ELSIF design.leaves = '{}' OR one.holder <> design.tab OR one.shared THEN
        NULL;
    ELSIF old.contype = 'n' AND old.conkey[1] = key AND pg_temp.key_refuses_nulls(design) THEN
        RETURN QUERY SELECT NULL, format('The constraint %I gives way to the NOT NULL of the primary '
                                         'key.', one.name), NULL;
        RETURN;
    ELSIF (CASE old.contype WHEN 'f' THEN NOT old.convalidated AND pg_temp.release() < 18
                            ELSE old.connoinherit END) THEN
        one.on_holder := false;
        one.on_leaves := true;
        RETURN QUERY SELECT NULL, format('The constraint %I is on each partition, as it is %s.', one.name,
            CASE old.contype WHEN 'f' THEN 'NOT VALID' ELSE 'NO INHERIT' END), NULL;
    END IF;
    RETURN QUERY SELECT * FROM pg_temp.trait_statements(design, one);
END $function$;

-- A row trigger, or its state. Not every release before 13 passes a state on to the partitions.
CREATE FUNCTION pg_temp.trigger_steps(design pg_temp.design, one pg_temp.kept)
RETURNS SETOF pg_temp.step LANGUAGE plpgsql AS $function$
BEGIN
    IF design.leaves = '{}' OR one.holder <> design.tab OR one.shared THEN
        NULL;
    ELSIF one.parts[1] LIKE 'BEFORE %' AND pg_temp.release() < 13 THEN
        one.on_holder := false;
        one.on_leaves := true;
        RETURN QUERY SELECT NULL, format('Before PostgreSQL 13, the trigger %I is on each partition.',
                                         one.name), NULL WHERE one.kind = 'row trigger';
    ELSE
        one.on_leaves := one.kind <> 'row trigger' AND pg_temp.release() < 13;
    END IF;
    RETURN QUERY SELECT * FROM pg_temp.trait_statements(design, one);
END $function$;

CREATE FUNCTION pg_temp.publication_steps(design pg_temp.design, one pg_temp.kept)
RETURNS SETOF pg_temp.step LANGUAGE plpgsql AS $function$
BEGIN
    IF design.unlogged THEN
        RETURN QUERY SELECT NULL, format('An unlogged table cannot be in the publication %I.', one.name),
                            format('publication %I', one.name);
        RETURN;
    ELSIF design.leaves <> '{}' AND NOT one.shared THEN
        one.on_holder := pg_temp.release() >= 13 AND (one.parts[2] || one.parts[3] = '' OR
            (SELECT to_jsonb(p) ->> 'pubviaroot' FROM pg_publication p WHERE oid = one.object)::bool);
        one.on_leaves := NOT one.on_holder;
        RETURN QUERY SELECT NULL, format('The publication %I has each partition, as it cannot have the '
                                         'partitioned table.', one.name), NULL WHERE one.on_leaves;
        -- A list of columns must cover the replica identity, which may have gained the key.
        IF one.parts[2] <> '' AND
           strpos(format(', %s, ', substr(left(one.parts[2], -1), 3)), format(', %I, ', design.key)) = 0
        THEN
            one.parts[2] := pg_temp.with_column(one.parts[2], design.key);
            RETURN QUERY SELECT NULL, format('The publication %I gains the column %I.', one.name,
                                             design.key), NULL;
        END IF;
    END IF;
    RETURN QUERY SELECT * FROM pg_temp.trait_statements(design, one);
END $function$;

-- For the traits of those stages, either the table's or the other relations'.
CREATE FUNCTION pg_temp.trait_steps(design pg_temp.design, own bool, VARIADIC stages text[])
RETURNS SETOF pg_temp.step LANGUAGE plpgsql AS $function$
DECLARE
    one pg_temp.kept;
BEGIN
    FOR one IN SELECT kept.* FROM pg_temp.kept JOIN pg_temp.kinds USING (kind)
               WHERE stage = ANY (stages) AND (holder = design.tab) = own
               AND NOT (copied AND own AND NOT shared) ORDER BY place, number LOOP
        CASE WHEN one.kind IN ('key', 'index') THEN
            RETURN QUERY SELECT * FROM pg_temp.index_steps(design, one);
        WHEN one.kind IN ('constraint', 'foreign key') THEN
            RETURN QUERY SELECT * FROM pg_temp.constraint_steps(design, one);
        WHEN one.kind LIKE '%row trigger' THEN
            RETURN QUERY SELECT * FROM pg_temp.trigger_steps(design, one);
        WHEN one.kind = 'publication' THEN
            RETURN QUERY SELECT * FROM pg_temp.publication_steps(design, one);
        ELSE
            RETURN QUERY SELECT * FROM pg_temp.trait_statements(design, one);
        END CASE;
    END LOOP;
END $function$;
