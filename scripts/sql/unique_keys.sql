-- The columns of each unique key of a table or of its partitions, and how each could be given values
-- that it has never had. Within a key, the column that is best to change comes first: one that is
-- nearly unique by itself, then a time, and then the last. The others carry the load's skew. `type` is
-- NULL where a foreign key or the column's type leaves no room. A default counts if it calls a function.
CREATE FUNCTION pg_temp.unique_keys(typed text)
RETURNS TABLE (key int, name name, place int, has_default bool, alone bool, type text, first int8,
               longest int)
LANGUAGE plpgsql SET row_security = off SET jit = off AS $function$
DECLARE
    tab regclass := to_regclass(typed);
    members oid[] := ARRAY(WITH RECURSIVE tree (member) AS (SELECT tab::oid UNION ALL
        SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = member) TABLE tree);
    names name[];
    one record;
    low numeric;
    high numeric;
    is_time bool;
    rank int;
BEGIN
    CREATE TEMP TABLE found (key int, name name, place int, has_default bool, alone bool, type text,
                             first int8, longest int, rank int, position int) ON COMMIT DROP;
    key := 0;
    FOR names IN
        SELECT DISTINCT ARRAY(
            SELECT attname FROM pg_attribute WHERE attrelid = indrelid AND
                (attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1]) OR 0 = ANY (indkey::int2[]) AND
                 attnum IN (SELECT refobjsubid FROM pg_depend WHERE classid = 'pg_class'::regclass
                            AND objid = indexrelid AND refobjid = indrelid))
            ORDER BY array_position(indkey::int2[], attnum), attnum) AS columns
        FROM pg_index WHERE indrelid = ANY (members) AND indisunique ORDER BY 1
    LOOP
        key := key + 1;
        alone := cardinality(names) = 1;
        FOR one IN
            SELECT attname, atttypmod, typcategory, attidentity <> '' OR EXISTS (SELECT FROM pg_attrdef
                       WHERE adrelid = tab AND adnum = attnum
                       AND adbin::text ~ ':funcformat [03]|SQLVALUEFUNCTION') AS defaulted,
                   coalesce(nullif(typbasetype, 0), pg_type.oid)::regtype AS base,
                   (SELECT count(*) FROM pg_attribute AS earlier WHERE earlier.attrelid = tab
                    AND earlier.attnum BETWEEN 1 AND own.attnum - 1 AND NOT attisdropped) AS before,
                   EXISTS (SELECT FROM pg_constraint WHERE conrelid = tab AND contype = 'f'
                           AND attnum = ANY (conkey)) AS refers
            FROM pg_attribute AS own JOIN pg_type ON pg_type.oid = atttypid
            WHERE attrelid = tab AND attname = ANY (names)
        LOOP
            type := NULL;
            first := 0;
            is_time := one.base IN ('timestamp', 'timestamptz');
            IF one.refers THEN
                NULL;
            ELSIF one.base IN ('int4', 'int8', 'numeric') THEN
                EXECUTE format('SELECT min(%I), coalesce(ceil(max(%1$I)::numeric), 0) FROM %s',
                               one.attname, tab) INTO low, high;
                -- Its own sequence goes on from the greatest value.
                high := high + CASE WHEN one.defaulted THEN 1e7 ELSE 1 END;
                is_time := NOT alone AND coalesce(low >= 946684800 AND high < 4102444800, false);
                IF high + 1e8 < (CASE one.base WHEN 'int4'::regtype THEN 2 ^ 31 ELSE 2 ^ 63 END) THEN
                    type := 'integer';
                    first := high;
                END IF;
            ELSIF one.base = 'uuid'::regtype THEN
                EXECUTE format('SELECT CASE WHEN max(version) = min(version) AND max(version) IN '
                               '(''1'', ''6'', ''7'') THEN ''ordered-uuid'' ELSE ''uuid'' END FROM '
                               '(SELECT substr(%I::text, 15, 1) FROM %s LIMIT 100) AS v (version)',
                               one.attname, tab) INTO type;
            ELSIF one.typcategory = 'S' THEN
                type := 'text';
            ELSIF is_time THEN
                type := 'timestamp';
                EXECUTE format('SELECT 1e6 * ceil(1 + coalesce(date_part(''epoch'', max(%I)), '
                               'date_part(''epoch'', now())))::int8 FROM %s WHERE isfinite(%1$I)',
                               one.attname, tab) INTO first;
            END IF;
            rank := 1;
            IF type IS NOT NULL AND NOT alone AND NOT is_time THEN
                EXECUTE format('SELECT 2 * (count(DISTINCT %I) < 0.9 * count(*))::int FROM %s',
                               one.attname, tab) INTO rank;
            END IF;
            INSERT INTO pg_temp.found VALUES (key, one.attname, one.before, one.defaulted,
                alone OR rank = 0, type, first, greatest(one.atttypmod - 4, 0), rank,
                array_position(names, one.attname));
        END LOOP;
    END LOOP;
    RETURN QUERY SELECT f.key, f.name, f.place, f.has_default, f.alone, f.type, f.first, f.longest
                 FROM pg_temp.found AS f ORDER BY f.key, f.rank, f.position DESC;
END $function$;
