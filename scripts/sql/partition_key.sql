-- Finds the table and the column that --partition-by names, and adds that column to an index.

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

-- A definition with one more item at the end of its first list in parentheses.
CREATE FUNCTION pg_temp.with_column(definition text, key name) RETURNS text
LANGUAGE plpgsql STRICT AS $function$
DECLARE
    token text;
    depth int := 0;
    done int := 0;
BEGIN
    FOR token IN SELECT (regexp_matches(definition, $$"[^"]*"|'[^']*'|.$$, 'g'))[1] LOOP
        depth := depth + CASE token WHEN '(' THEN 1 WHEN ')' THEN -1 ELSE 0 END;
        EXIT WHEN token = ')' AND depth = 0;
        done := done + length(token);
    END LOOP;
    -- The period of a temporal key must stay last.
    RETURN CASE WHEN left(definition, done) LIKE '% WITHOUT OVERLAPS'
        THEN overlay(definition PLACING format('%I, ', key) FROM strpos(definition, '(') + 1 FOR 0)
        ELSE overlay(definition PLACING format(', %I', key) FROM done + 1 FOR 0) END;
END $function$;
