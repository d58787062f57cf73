-- The ranges of --interval: one for each hour, day and so on that the rows span, and four empty ones
-- after those, as pg_partman makes them.

-- `per_second` is for an integer that counts from 1970. `first` is NULL if the column holds no times.
-- The span leaves out a few rows that lie far from the others, such as a date of 1970 or of 9999.
CREATE TYPE pg_temp.span AS (key name, base regtype, per_second int8, first timestamp, last timestamp,
                             has_later bool, has_nulls bool);

CREATE FUNCTION pg_temp.time_span(tab regclass, key name) RETURNS pg_temp.span
LANGUAGE plpgsql AS $function$
DECLARE
    span pg_temp.span;
    marks float8[]; -- the least, the 1st and 99th percentiles, and the greatest
    width float8;
    number text;
BEGIN
    span.key := key;
    span.base := (SELECT coalesce(nullif(typbasetype, 0), oid) FROM pg_type WHERE oid =
                  (SELECT atttypid FROM pg_attribute WHERE attrelid = tab AND attname = key));
    IF span.base NOT IN ('int4', 'int8', 'date', 'timestamp', 'timestamptz') THEN
        RETURN span;
    END IF;
    number := format(CASE WHEN span.base IN ('int4', 'int8') THEN '%I::float8'
                          ELSE 'date_part(''epoch'', %I::timestamptz)' END, key);
    EXECUTE format('SELECT percentile_disc(''{0,0.01,0.99,1}''::float8[]) WITHIN GROUP (ORDER BY %s), '
                   'bool_or(%I IS NULL) FROM %s',
                   number, key, tab)
        INTO marks, span.has_nulls;
    width := marks[3] - marks[2];
    span.per_second := (SELECT unit FROM unnest('{1,1000,1000000}'::int8[]) AS unit
                        WHERE span.base IN ('int4', 'int8') AND marks[2] / unit >= 946684800
                        AND marks[3] / unit < 4102444800);
    IF width < 'Infinity' AND (span.per_second IS NOT NULL OR span.base NOT IN ('int4', 'int8')) THEN
        span.has_later := marks[4] > marks[3] + width;
        EXECUTE format('SELECT to_timestamp(min(v) / $1), to_timestamp(max(v) / $1) '
                       'FROM (SELECT %s FROM %s) AS t (v) WHERE v BETWEEN $2 AND $3', number, tab)
            INTO span.first, span.last
            USING coalesce(span.per_second, 1), marks[2] - width, marks[3] + width;
    END IF;
    RETURN span;
END $function$;

CREATE FUNCTION pg_temp.interval_step(unit text) RETURNS interval LANGUAGE sql AS $function$
    SELECT CASE unit WHEN 'quarter' THEN '3 months' ELSE '1 ' || unit END::interval
$function$;

CREATE FUNCTION pg_temp.interval_starts(span pg_temp.span, unit text) RETURNS SETOF timestamptz
LANGUAGE sql AS $function$
    SELECT generate_series(date_trunc(unit, span.first)::timestamptz,
                           span.last::timestamptz + 4 * pg_temp.interval_step(unit),
                           pg_temp.interval_step(unit))
$function$;

CREATE FUNCTION pg_temp.interval_count(span pg_temp.span, unit text) RETURNS int
LANGUAGE plpgsql AS $function$
BEGIN
    IF unit = 'hour' AND span.base = 'date'::regtype THEN
        RAISE '% is a date, which has no hours', quote_ident(span.key)
            USING HINT = 'Choose a longer --interval.';
    END IF;
    RETURN (SELECT count(*) FROM pg_temp.interval_starts(span, unit));
END $function$;

-- Where each range ends. A row with the present time must find one, however old the dump is.
CREATE FUNCTION pg_temp.interval_ends(span pg_temp.span, unit text, OUT ends text[], OUT change text)
LANGUAGE plpgsql AS $function$
DECLARE
    times timestamptz[] := ARRAY(SELECT start + pg_temp.interval_step(unit)
                                 FROM pg_temp.interval_starts(span, unit) AS start);
    last int := cardinality(times);
BEGIN
    IF span.has_later THEN
        times[last] := NULL;
        change := format('The last range has no end, as a few rows have a far later %I.', span.key);
    ELSIF times[last] < now() + '2 days' THEN
        times[last] := date_trunc('year', now()) + '2 years';
        change := 'The last empty range is widened, so that it takes rows with the present time.';
    END IF;
    ends := ARRAY(SELECT CASE WHEN span.per_second IS NOT NULL
                                  THEN (date_part('epoch', moment)::int8 * span.per_second)::text
                              WHEN span.base = 'date'::regtype THEN moment::date::text
                              WHEN span.base = 'timestamp'::regtype THEN moment::timestamp::text
                              ELSE moment::text END
                  FROM unnest(times) WITH ORDINALITY AS t (moment, i) ORDER BY i);
END $function$;
