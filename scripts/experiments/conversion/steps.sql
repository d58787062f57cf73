-- The steps that the ways of converting have in common. Each function gives statements, for \gexec.
-- The new table is made beside the old one, and takes its name at the end. It gets the old one's
-- columns, checks, indexes, foreign keys and privileges, and nothing else.
\ir ../../sql/partition_key.sql
\ir ../../sql/partition_intervals.sql

CREATE TEMP TABLE conversion AS
SELECT tab AS old, format('%s.partbench_new', relnamespace::regnamespace) AS new, relname AS name,
       relnamespace::regnamespace AS schema, relkind = 'p' AS partitioned, key.attname AS key,
       key.attnum AS key_number, :'interval'::text AS unit, pg_temp.time_span(tab, key.attname) AS span,
       ARRAY(SELECT quote_ident(attname) FROM pg_attribute WHERE attrelid = tab AND attnum > 0
             AND NOT attisdropped AND NOT pg_temp.is_generated(pg_attribute) ORDER BY attnum) AS columns
FROM pg_temp.find_table(:'partition_table') AS tab JOIN pg_class ON oid = tab,
     pg_temp.find_key(tab, :'partition_key') AS key;

DO $check$
DECLARE
    it conversion := (SELECT conversion FROM conversion);
BEGIN
    IF it.partitioned THEN
        RAISE 'the table to convert is partitioned already. Leave out --parts and --interval, and '
              'choose the ranges with --define interval=week';
    ELSIF (it.span).first IS NULL OR (it.span).has_nulls THEN
        RAISE 'the column to convert by must hold times, and no NULL';
    END IF;
END $check$;

-- The ends of the ranges: for all the rows, or only from the newest row or the present onwards.
CREATE FUNCTION pg_temp.ends(all_rows bool) RETURNS text[] LANGUAGE sql AS $function$
    SELECT (pg_temp.interval_ends(CASE WHEN all_rows THEN span ELSE
        (key, (span).base, (span).per_second, newest, newest, false, false)::pg_temp.span END, unit)).ends
    FROM conversion, greatest((span).last, localtimestamp + '1 hour') AS newest
$function$;

-- `skipped` is 1 where the old table is to be the first partition.
CREATE FUNCTION pg_temp.create_table(ends text[], skipped int) RETURNS SETOF text
LANGUAGE sql AS $function$
    SELECT format('CREATE TABLE %s (LIKE %s INCLUDING ALL EXCLUDING INDEXES) PARTITION BY RANGE (%I)',
                  new, old, key) FROM conversion
    UNION ALL SELECT format('CREATE TABLE %s_p%s PARTITION OF %1$s FOR VALUES FROM (%3$s) TO (%s)', new, i,
                            coalesce(quote_literal(ends[i - 1]), 'MINVALUE'),
                            coalesce(quote_literal(ends[i]), 'MAXVALUE'))
              FROM conversion, generate_series(1 + skipped, cardinality(ends)) AS i
    UNION ALL SELECT format('GRANT %s ON %s TO %s', privilege_type, new,
                            CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
              FROM conversion JOIN pg_class ON oid = old,
                   aclexplode(coalesce(relacl, acldefault('r', relowner)))
$function$;

-- A unique index of a partitioned table must have the partition key.
CREATE TEMP TABLE conversion_indexes AS
SELECT CASE WHEN indisunique THEN 'UNIQUE' END AS uniqueness, widened,
       CASE WHEN widened THEN pg_temp.with_column(definition, key) ELSE definition END AS definition
FROM conversion JOIN pg_index ON indrelid = old AND indisvalid,
     substring(pg_get_indexdef(indexrelid) FROM ' USING .*') AS definition,
     LATERAL (SELECT indisunique AND key_number <> ALL ((indkey::int2[])[0:indnkeyatts - 1])) AS w (widened);

CREATE FUNCTION pg_temp.create_indexes() RETURNS SETOF text LANGUAGE sql AS $function$
    SELECT format('CREATE %s INDEX ON %s%s', uniqueness, new, definition)
    FROM conversion, conversion_indexes
    UNION ALL SELECT format('ALTER TABLE %s ADD %s', new, pg_get_constraintdef(oid))
              FROM conversion JOIN pg_constraint ON conrelid = old
              WHERE contype = 'f' AND convalidated AND confrelid <> old
$function$;

-- ATTACH would otherwise build these indexes under its lock.
CREATE FUNCTION pg_temp.prepare_old() RETURNS SETOF text LANGUAGE plpgsql AS $function$
DECLARE
    beyond bool := (SELECT (span).has_later FROM conversion);
BEGIN
    -- What the load has added to an old dump is far later than the rest too, and still fits.
    IF beyond THEN
        EXECUTE (SELECT format('SELECT EXISTS (SELECT FROM %s WHERE %I >= %L)', old, key,
                               (pg_temp.ends(false))[1]) FROM conversion) INTO beyond;
    END IF;
    IF beyond THEN
        RAISE 'the old table has times far in the future, so it cannot be the first partition';
    END IF;
    RETURN QUERY SELECT format('CREATE UNIQUE INDEX CONCURRENTLY ON %s%s', old, definition)
                 FROM conversion, conversion_indexes WHERE widened;
END $function$;

CREATE FUNCTION pg_temp.copy_rows(clauses text) RETURNS text LANGUAGE sql AS $function$
    SELECT format('INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %2$s FROM %s %s', new,
                  array_to_string(columns, ', '), old, clauses) FROM conversion
$function$;

-- For a transaction that has locked the old table.
CREATE FUNCTION pg_temp.swap_names() RETURNS SETOF text LANGUAGE sql AS $function$
    SELECT CASE attidentity
               WHEN '' THEN format('ALTER SEQUENCE %s OWNED BY NONE', sequence)
               ELSE format('SELECT setval(pg_get_serial_sequence(%L, %L), nextval(%L)); '
                           'ALTER TABLE %s ALTER %2$I DROP IDENTITY', new, attname, sequence, old) END
    FROM conversion JOIN pg_attribute ON attrelid = old AND attnum > 0 AND NOT attisdropped,
         pg_get_serial_sequence(old::text, attname) AS sequence WHERE sequence IS NOT NULL
    UNION ALL SELECT format('ALTER TABLE %s RENAME TO partbench_old', old) FROM conversion
    UNION ALL SELECT format('ALTER TABLE %s RENAME TO %I', new, name) FROM conversion
$function$;

CREATE FUNCTION pg_temp.attach_old(ends text[]) RETURNS text LANGUAGE sql AS $function$
    SELECT format('ALTER TABLE %s.%I ATTACH PARTITION %s FOR VALUES FROM (MINVALUE) TO (%L)', schema,
                  name, old, ends[1]) FROM conversion
$function$;

-- It stays where a view or another table's foreign key needs it.
CREATE FUNCTION pg_temp.drop_old() RETURNS void LANGUAGE plpgsql AS $function$
BEGIN
    EXECUTE format('DROP TABLE %s', (SELECT old FROM conversion));
EXCEPTION WHEN dependent_objects_still_exist THEN
    NULL;
END $function$;

SELECT old AS old_table, pg_temp.ends(true) AS all_ends, pg_temp.ends(false) AS later_ends
FROM conversion \gset
