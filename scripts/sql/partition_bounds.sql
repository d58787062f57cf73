-- Where the partitions of --partition-by begin and end, going by the table's rows.

CREATE FUNCTION pg_temp.partition_count_error(key name, different bigint, parts int) RETURNS void
LANGUAGE plpgsql AS $function$
BEGIN
    RAISE '% has % different values, which is too few for % partitions', quote_ident(key),
        different, parts
        USING HINT = 'Load more rows, ask for fewer partitions, or use --scheme hash.';
END $function$;

-- Cuts by the calendar, or NULL unless the rows touch as many hours, days, weeks, months, quarters or
-- years as there are ranges. Ranges that are left over lie empty in the future: at most four, as
-- pg_partman makes, and at most a quarter of all.
CREATE FUNCTION pg_temp.calendar_cuts(first timestamp, last timestamp, parts int, base regtype,
                                      OUT cuts timestamp[], OUT change text)
LANGUAGE sql AS $function$
    SELECT ARRAY(SELECT start + i * step FROM generate_series(1, parts - 1) AS i ORDER BY i),
           CASE WHEN future > 0 THEN format('Of %s ranges of one %s, the rows leave %s empty for the '
                                            'future.', parts, name, future) END
    FROM (VALUES (1, 'day', interval '1 day'), (2, 'week', '7 days'), (3, 'month', '1 month'),
                 (4, 'quarter', '3 months'), (5, 'year', '1 year'), (6, 'hour', '1 hour'))
         AS units (place, name, step),
         date_trunc(name, first) AS start, generate_series(0, least(4, parts / 4)) AS future
    WHERE last >= start + (parts - future - 1) * step AND last < start + (parts - future) * step
    AND (name <> 'hour' OR base <> 'date'::regtype) ORDER BY future, place LIMIT 1
$function$;

-- Cuts of equal width, or NULL for a type without a width. Integers count as times if they fit the
-- seconds, milliseconds or microseconds from 1970 to a day of this century.
CREATE FUNCTION pg_temp.even_cuts(tab regclass, key name, base regtype, parts int, OUT cuts text[],
                                  OUT change text)
LANGUAGE plpgsql AS $function$
DECLARE
    low numeric;
    high numeric;
    first timestamp;
    last timestamp;
BEGIN
    IF base IN ('int2', 'int4', 'int8') THEN
        EXECUTE format('SELECT min(%I), max(%1$I) FROM %s', key, tab) INTO low, high;
        SELECT ARRAY(SELECT (extract(epoch FROM cut::timestamptz)::int8 * unit)::text
                     FROM unnest(calendar.cuts) AS cut), calendar.change INTO cuts, change
        FROM (SELECT unit FROM unnest('{1,1000,1000000}'::int8[]) AS unit
              WHERE low / unit >= 946684800 AND high / unit < 4102444800 OFFSET 0) AS units,
             pg_temp.calendar_cuts(to_timestamp(div(low, unit))::timestamp,
                                   to_timestamp(div(high, unit))::timestamp, parts, base) AS calendar
        WHERE calendar.cuts IS NOT NULL AND (base = 'int8'::regtype OR '2038-01-19' > ALL (calendar.cuts));
        cuts := coalesce(cuts, (
            SELECT array_agg((low + div(i * greatest(high - low + 1, parts), parts))::text ORDER BY i)
            FROM generate_series(1, parts - 1) AS i WHERE low IS NOT NULL));
    ELSIF base IN ('date', 'timestamp', 'timestamptz') THEN
        EXECUTE format('SELECT min(%I)::timestamp, max(%1$I)::timestamp FROM %s WHERE isfinite(%1$I)',
                       key, tab) INTO first, last;
        SELECT calendar.cuts::text[], calendar.change INTO cuts, change
        FROM pg_temp.calendar_cuts(first, last, parts, base) AS calendar;
        cuts := coalesce(cuts, (SELECT array_agg(CASE base WHEN 'date'::regtype THEN (first::date +
                (i::int8 * greatest(last::date - first::date + 1, parts) / parts)::int)::text
                ELSE (first + i * greatest(extract(epoch FROM last - first)::float8 / parts, 1e-3) *
                              interval '1 s')::text END ORDER BY i)
            FROM generate_series(1, parts - 1) AS i WHERE first IS NOT NULL));
    END IF;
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
    IF parts <= 1 THEN
        cuts := '{}';
        RETURN;
    END IF;
    SELECT * INTO cuts, change FROM pg_temp.even_cuts(tab, key, base, parts);
    IF cuts IS NOT NULL THEN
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

-- Each partition's bound. The first range is open, and so is the last unless they go by a `unit` of
-- time. The last partition of a list is the default one.
-- Among ranges, NULLs get a default partition of their own. Where there are
-- none yet, the lowest range serves as that, since a query for recent rows prunes it.
CREATE FUNCTION pg_temp.partition_bounds(tab regclass, key name, scheme text, parts int,
                                         unit text, nullable bool, has_nulls bool,
                                         OUT bounds text[], OUT changes text[])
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
        IF unit IS NULL THEN
            SELECT * INTO cuts, change FROM pg_temp.range_cuts(tab, key, parts - has_nulls::int);
            cuts := cuts || NULL::text;
        ELSE
            SELECT * INTO cuts, change FROM pg_temp.interval_ends(pg_temp.time_span(tab, key), unit);
        END IF;
        bounds := ARRAY(SELECT format('FOR VALUES FROM (%s) TO (%s)',
                                      coalesce(quote_literal(lag(cut) OVER (ORDER BY i)), 'MINVALUE'),
                                      coalesce(quote_literal(cut), 'MAXVALUE'))
                        FROM unnest(cuts) WITH ORDINALITY AS c (cut, i) ORDER BY i);
        changes := array_remove(ARRAY[change], NULL);
        IF has_nulls THEN
            bounds[parts] := 'DEFAULT';
            changes := changes || format('The last partition is a DEFAULT one for the rows whose %I is '
                                         'NULL, and the others are ranges.', key);
        ELSIF nullable THEN
            bounds[1] := 'DEFAULT';
            changes := changes || format('The first range is a DEFAULT partition, as %I may be NULL.',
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


-- A partitionwise join needs the bounds of the two tables to match.
CREATE FUNCTION pg_temp.same_bounds(model regclass, needs_default bool) RETURNS text[]
LANGUAGE sql AS $function$
    SELECT CASE WHEN needs_default AND 'DEFAULT' <> ALL (bounds) THEN bounds || 'DEFAULT'::text
                ELSE bounds END
    FROM (SELECT array_agg(pg_get_expr(relpartbound, inhrelid) ORDER BY length(relname), relname)
          FROM pg_inherits JOIN pg_class c ON c.oid = inhrelid WHERE inhparent = model) AS b (bounds)
$function$;
