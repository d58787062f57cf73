-- Where the partitions of --partition-by begin and end, going by the table's rows.

CREATE FUNCTION pg_temp.partition_count_error(key name, different bigint, parts int) RETURNS void
LANGUAGE plpgsql AS $function$
BEGIN
    RAISE '% has % different values, which is too few for % partitions', quote_ident(key),
        different, parts
        USING HINT = 'Load more rows, ask for fewer partitions, or use --scheme hash.';
END $function$;

-- Cuts of equal width, or NULL for a type without a width. Rows that touch just as many days, weeks
-- or months as there are partitions are cut by the calendar.
CREATE FUNCTION pg_temp.even_cuts(tab regclass, key name, base regtype, parts int) RETURNS text[]
LANGUAGE plpgsql AS $function$
DECLARE
    low numeric;
    high numeric;
    first timestamp;
    last timestamp;
    unit record;
BEGIN
    IF base IN ('int2', 'int4', 'int8') THEN
        EXECUTE format('SELECT min(%I), max(%1$I) FROM %s', key, tab) INTO low, high;
        RETURN (SELECT array_agg((low + div(i * greatest(high - low + 1, parts), parts))::text
                                 ORDER BY i)
                FROM generate_series(1, parts - 1) AS i WHERE low IS NOT NULL);
    ELSIF base NOT IN ('date', 'timestamp', 'timestamptz') THEN
        RETURN NULL;
    END IF;
    EXECUTE format('SELECT min(%I)::timestamp, max(%1$I)::timestamp FROM %s WHERE isfinite(%1$I)',
                   key, tab) INTO first, last;
    IF first IS NULL THEN
        RETURN NULL;
    END IF;
    FOR unit IN SELECT date_trunc(name, first) AS start, step::interval
                FROM (VALUES ('day', '1 day'), ('week', '7 days'), ('month', '1 month'),
                             ('quarter', '3 months'), ('year', '1 year'), ('hour', '1 hour'))
                     AS units (name, step) LOOP
        IF last >= unit.start + (parts - 1) * unit.step AND last < unit.start + parts * unit.step
        THEN
            RETURN (SELECT array_agg((unit.start + i * unit.step)::text ORDER BY i)
                    FROM generate_series(1, parts - 1) AS i);
        END IF;
    END LOOP;
    RETURN (SELECT array_agg(CASE base WHEN 'date'::regtype THEN (first::date +
                (i::int8 * greatest(last::date - first::date + 1, parts) / parts)::int)::text
                ELSE (first + i * greatest(extract(epoch FROM last - first)::float8 / parts, 1e-3) *
                              interval '1 s')::text END ORDER BY i)
            FROM generate_series(1, parts - 1) AS i);
END $function$;

-- The values at which the second to the last partition begin. Where equal widths would leave most
-- partitions empty, as one far outlier does, each gets as many of the different values instead.
CREATE FUNCTION pg_temp.range_cuts(tab regclass, key name, parts int, OUT cuts text[],
                                   OUT change text)
LANGUAGE plpgsql AS $function$
DECLARE
    base regtype := (SELECT coalesce(nullif(typbasetype, 0), oid) FROM pg_type WHERE oid =
                     (SELECT atttypid FROM pg_attribute WHERE attrelid = tab AND attname = key));
    filled bigint;
    different bigint;
BEGIN
    cuts := CASE parts WHEN 1 THEN '{}' ELSE pg_temp.even_cuts(tab, key, base, parts) END;
    IF parts = 1 THEN
        RETURN;
    ELSIF cuts IS NOT NULL THEN
        EXECUTE format('SELECT $1::%s[]::text[]', base) INTO cuts USING cuts;
        EXECUTE format('SELECT count(DISTINCT width_bucket(%I::%s, %L::%2$s[])) FROM %4$s',
                       key, base, cuts, tab) INTO filled;
        IF 2 * filled > parts THEN
            RETURN;
        END IF;
    END IF;
    EXECUTE format('SELECT count(DISTINCT %I) FROM %s', key, tab) INTO different;
    IF different >= parts THEN
        IF cuts IS NOT NULL THEN
            change := format('The %s ranges differ in width, as equal ones would leave %s empty.',
                             parts, parts - filled);
        END IF;
        EXECUTE format('SELECT array_agg(value::text ORDER BY place) FROM (
                            SELECT value, row_number() OVER (ORDER BY value) - 1 AS place
                            FROM (SELECT DISTINCT %I FROM %s WHERE %1$I IS NOT NULL) AS v (value)
                        ) AS v WHERE place > 0 AND place * $1 / $2 > (place - 1) * $1 / $2',
                       key, tab) INTO cuts USING parts, different;
    ELSIF cuts IS NOT NULL THEN
        change := format('Of %s ranges, %s are empty, as %I has so few values.',
                         parts, parts - filled, key);
    ELSE
        PERFORM pg_temp.partition_count_error(key, different, parts);
    END IF;
END $function$;

-- Each partition's bound. Any value finds one: the outer ranges are open, and the last partition is
-- the default one for a list, or for ranges on a column that may be NULL.
CREATE FUNCTION pg_temp.partition_bounds(tab regclass, key name, scheme text, parts int,
                                         nullable bool, OUT bounds text[], OUT changes text[])
LANGUAGE plpgsql AS $function$
DECLARE
    cuts text[];
    change text;
    different bigint;
BEGIN
    IF scheme = 'hash' THEN
        bounds := ARRAY(SELECT format('FOR VALUES WITH (MODULUS %s, REMAINDER %s)', parts, i)
                        FROM generate_series(0, parts - 1) AS i);
    ELSIF scheme = 'range' THEN
        SELECT * INTO cuts, change FROM pg_temp.range_cuts(tab, key, parts);
        bounds := ARRAY(SELECT format('FOR VALUES FROM (%s) TO (%s)',
                                      coalesce(quote_literal(lag(cut) OVER (ORDER BY i)), 'MINVALUE'),
                                      coalesce(quote_literal(cut), 'MAXVALUE'))
                        FROM unnest(cuts || NULL::text) WITH ORDINALITY AS c (cut, i) ORDER BY i);
        changes := array_remove(ARRAY[change], NULL);
        IF nullable THEN
            bounds[parts] := 'DEFAULT';
            changes := changes || format('The last range is a DEFAULT partition, as %I may be NULL.',
                                         key);
        END IF;
    ELSIF scheme = 'list' THEN
        EXECUTE format('SELECT count(DISTINCT %I) FROM %s', key, tab) INTO different;
        IF different < parts - 1 THEN
            PERFORM pg_temp.partition_count_error(key, different, parts);
        END IF;
        EXECUTE format($$SELECT ARRAY(
                           SELECT 'FOR VALUES IN (' ||
                                  string_agg(quote_literal(value::text), ', ' ORDER BY value) || ')'
                           FROM (SELECT value, (row_number() OVER (ORDER BY value) - 1) %% $1 AS i
                                 FROM (SELECT DISTINCT %I FROM %s WHERE %1$I IS NOT NULL) v (value)
                           ) AS v WHERE i < $1 - 1 GROUP BY i ORDER BY i) || 'DEFAULT'::text$$,
                       key, tab) INTO bounds USING parts;
        changes := ARRAY['The last list is a DEFAULT partition, so that new values find one.'];
    END IF;
END $function$;

