-- Statements that give a table's indexes, constraints, triggers and privileges to the one that
-- replaces it, and point other objects at that. `leaves` are its partitions, and none if it is plain.

CREATE TYPE pg_temp.step AS (statement text, change text);

CREATE FUNCTION pg_temp.release() RETURNS int LANGUAGE sql
AS $function$ SELECT current_setting('server_version_num')::int / 10000 $function$;

-- A definition with one more item at the end of its first list in parentheses.
CREATE FUNCTION pg_temp.with_column(definition text, key name) RETURNS text
LANGUAGE plpgsql AS $function$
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
    RETURN overlay(definition PLACING format(', %I', key) FROM done + 1 FOR 0);
END $function$;

CREATE FUNCTION pg_temp.index_steps(tab regclass, key pg_attribute, partitioned bool,
                                    has_nulls bool) RETURNS SETOF pg_temp.step
LANGUAGE plpgsql AS $function$
DECLARE
    one record;
    definition text;
BEGIN
    FOR one IN
        SELECT relname, conname, contype, indisunique, pg_get_constraintdef(c.oid) AS constrained,
               replace(pg_get_indexdef(indexrelid), format(' ON ONLY %s ', tab),
                       format(' ON %s ', tab)) AS indexed,
               key.attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1]) AS has_key,
               (SELECT oprname = '=' FROM pg_operator
                WHERE oid = conexclop[array_position(conkey, key.attnum)]) AS excludes_equal
        FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid
        LEFT JOIN pg_constraint c ON conindid = indexrelid AND contype IN ('p', 'u', 'x')
        WHERE indrelid = tab AND (indisvalid OR relkind = 'I') ORDER BY indexrelid
    LOOP
        definition := coalesce(one.constrained, one.indexed);
        IF partitioned AND one.contype = 'x' AND
           (pg_temp.release() < 17 OR one.excludes_equal IS NOT TRUE) THEN
            RETURN QUERY VALUES (NULL, format('The exclusion constraint %I is only an index, and '
                'enforces nothing.', one.conname)), (one.indexed, NULL);
            CONTINUE;
        ELSIF partitioned AND one.indisunique AND NOT one.has_key THEN
            definition := pg_temp.with_column(definition, key.attname);
            RETURN QUERY SELECT NULL, format('The %s %I gains %I, so its own columns may now repeat.',
                CASE one.contype WHEN 'p' THEN 'primary key' WHEN 'u' THEN 'unique constraint'
                ELSE 'unique index' END, one.relname, key.attname);
            IF one.contype = 'p' AND has_nulls THEN
                definition := regexp_replace(definition, '^PRIMARY KEY', 'UNIQUE');
                RETURN QUERY SELECT NULL, format('The primary key %I is only UNIQUE, as %I has '
                                                 'NULLs.', one.relname, key.attname);
            ELSIF one.contype = 'p' AND NOT key.attnotnull THEN
                RETURN QUERY SELECT NULL, format('%I becomes NOT NULL, as part of the primary key.',
                                                 key.attname);
            END IF;
        END IF;
        RETURN QUERY SELECT CASE WHEN one.conname IS NULL THEN definition ELSE
            format('ALTER TABLE %s ADD CONSTRAINT %I %s', tab, one.conname, definition) END, NULL;
    END LOOP;
END $function$;

-- Its checks, and the foreign keys from it and to it.
CREATE FUNCTION pg_temp.constraint_steps(tab regclass, key pg_attribute, leaves text[])
RETURNS SETOF pg_temp.step LANGUAGE plpgsql AS $function$
DECLARE
    one record;
    holders text[];
BEGIN
    FOR one IN
        SELECT *, conrelid::regclass AS holder, pg_get_constraintdef(oid) AS definition
        FROM pg_constraint WHERE contype IN ('c', 'f') AND conparentid = 0
        AND tab IN (conrelid, confrelid) ORDER BY oid
    LOOP
        holders := ARRAY[one.holder::text];
        IF leaves = '{}' THEN
            NULL;
        ELSIF one.confrelid = tab AND (key.attnum <> ALL (one.confkey) OR pg_temp.release() < 12)
        THEN
            holders := '{}';
            RETURN QUERY SELECT NULL, format('The foreign key %I of %s is dropped, as %s.',
                one.conname, one.holder, CASE WHEN key.attnum <> ALL (one.confkey)
                THEN format('it would have to include %I', key.attname)
                ELSE 'none can refer to a partitioned table before PostgreSQL 12' END);
        ELSIF one.holder = tab AND (CASE one.contype WHEN 'c' THEN one.connoinherit
                                    ELSE NOT one.convalidated AND pg_temp.release() < 18 END) THEN
            holders := leaves;
            RETURN QUERY SELECT NULL, format('The constraint %I is on each partition, as it is %s.',
                one.conname, CASE one.contype WHEN 'c' THEN 'NO INHERIT' ELSE 'NOT VALID' END);
        END IF;
        RETURN QUERY SELECT format('ALTER TABLE %s ADD CONSTRAINT %I %s', holder, one.conname,
                                   one.definition), NULL FROM unnest(holders) AS holder;
    END LOOP;
END $function$;

-- Those that would fire. Bit 1 of tgtype is FOR EACH ROW, and bit 2 is BEFORE.
CREATE FUNCTION pg_temp.trigger_steps(tab regclass, leaves text[]) RETURNS SETOF pg_temp.step
LANGUAGE plpgsql AS $function$
DECLARE
    one record;
BEGIN
    FOR one IN SELECT *, pg_get_triggerdef(oid) AS definition FROM pg_trigger
               WHERE tgrelid = tab AND NOT tgisinternal AND tgenabled IN ('O', 'A') ORDER BY oid LOOP
        IF leaves <> '{}' AND one.tgtype & 3 = 3 AND pg_temp.release() < 13 THEN
            RETURN QUERY SELECT NULL, format('Before PostgreSQL 13, the trigger %I is on each '
                                             'partition.', one.tgname);
            RETURN QUERY SELECT replace(one.definition, format(' ON %s ', tab),
                                        format(' ON %s ', leaf)), NULL FROM unnest(leaves) AS leaf;
        ELSE
            RETURN QUERY SELECT one.definition, NULL;
        END IF;
    END LOOP;
END $function$;

CREATE FUNCTION pg_temp.role_name(role oid) RETURNS text LANGUAGE sql
AS $function$ SELECT CASE role WHEN 0 THEN 'PUBLIC' ELSE role::regrole::text END $function$;

CREATE FUNCTION pg_temp.privilege_statements(tab regclass, leaves text[]) RETURNS SETOF text
LANGUAGE sql AS $function$
    SELECT format('ALTER TABLE %s OWNER TO %s', name, relowner::regrole)
    FROM pg_class, unnest(tab::text || leaves) AS name
    WHERE oid = tab AND pg_get_userbyid(relowner) <> current_user
    UNION ALL
    SELECT format('GRANT %s%s ON %s TO %s', privilege_type, columns, tab, pg_temp.role_name(grantee))
    FROM (SELECT relacl, '' FROM pg_class WHERE oid = tab UNION ALL
          SELECT attacl, format(' (%I)', attname) FROM pg_attribute
          WHERE attrelid = tab AND NOT attisdropped) AS lists (acl, columns), aclexplode(acl)
    WHERE grantee <> (SELECT relowner FROM pg_class WHERE oid = tab)
$function$;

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

CREATE FUNCTION pg_temp.with_options(options text[]) RETURNS text LANGUAGE sql
AS $function$ SELECT coalesce(' WITH (' || array_to_string(options, ', ') || ')', '') $function$;

-- Views are replaced and not dropped, so whatever rests on them stays.
CREATE FUNCTION pg_temp.reader_statements(tab regclass, views oid[]) RETURNS SETOF text
LANGUAGE plpgsql AS $function$
DECLARE
    view regclass;
    replaced oid[] := tab::oid || views;
BEGIN
    FOREACH view IN ARRAY views LOOP
        RETURN QUERY SELECT format('CREATE MATERIALIZED VIEW %s%s AS %s WITH %sDATA', view,
                                   pg_temp.with_options(reloptions), rtrim(pg_get_viewdef(oid), ';'),
                                   CASE WHEN NOT relispopulated THEN 'NO ' END)
                     FROM pg_class WHERE oid = view;
        RETURN QUERY SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = view
                     ORDER BY indexrelid;
        RETURN QUERY SELECT pg_temp.privilege_statements(view, '{}');
    END LOOP;
    RETURN QUERY
        SELECT rtrim(CASE rulename WHEN '_RETURN'
            THEN format('CREATE OR REPLACE VIEW %s%s AS %s', ev_class::regclass,
                        pg_temp.with_options(reloptions), pg_get_viewdef(ev_class))
            ELSE regexp_replace(pg_get_ruledef(rule), '^CREATE', 'CREATE OR REPLACE') END, ';')
        FROM pg_temp.referring('pg_rewrite', replaced) AS rule
        JOIN pg_rewrite ON pg_rewrite.oid = rule JOIN pg_class ON pg_class.oid = ev_class
        WHERE relkind <> 'm' AND ev_enabled <> 'D' ORDER BY rule;
    RETURN QUERY
        SELECT format('DROP POLICY IF EXISTS %I ON %s; ', polname, polrelid::regclass) ||
               format('CREATE POLICY %I ON %s AS %s FOR %s TO %s', polname, polrelid::regclass,
                      CASE WHEN polpermissive THEN 'PERMISSIVE' ELSE 'RESTRICTIVE' END,
                      CASE polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE'
                      WHEN 'd' THEN 'DELETE' ELSE 'ALL' END,
                      (SELECT string_agg(pg_temp.role_name(r), ', ') FROM unnest(polroles) AS r)) ||
               coalesce(' USING (' || pg_get_expr(polqual, polrelid) || ')', '') ||
               coalesce(' WITH CHECK (' || pg_get_expr(polwithcheck, polrelid) || ')', '')
        FROM pg_policy WHERE oid IN (SELECT pg_temp.referring('pg_policy', replaced)) ORDER BY oid;
END $function$;

