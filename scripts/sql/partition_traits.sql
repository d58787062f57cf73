-- All that a relation has besides its columns and rows, each trait with the command that gives it to
-- another relation. Another trait is a row in `kinds` and a query here.

CREATE FUNCTION pg_temp.release() RETURNS int LANGUAGE sql
AS $function$ SELECT current_setting('server_version_num')::int / 10000 $function$;

-- In the order in which they are given.
--   stage      `create` is a clause of CREATE TABLE, and `empty` comes before the rows. `last` may
--              refer to views, and `never` cannot be given.
--   copied     CREATE TABLE (LIKE) brings it.
--   inherited  Partitions take it from their parent.
--   named      It acts only in a statement that names the relation itself.
--   guarantee  It restricts the rows.
--   address    What COMMENT ON calls it, as a format like a trait's command.
CREATE TEMP VIEW kinds AS
SELECT row_number() OVER () AS place, kind, stage, 'copied' = ANY (flags) AS copied,
       'inherited' = ANY (flags) AS inherited, 'named' = ANY (flags) AS named,
       'guarantee' = ANY (flags) AS guarantee, catalog, address
FROM (VALUES
    ('persistence', 'create', '{}'::text[], NULL, NULL),
    ('access method', 'create', '{}', NULL, NULL),
    ('storage parameter', 'create', '{}', NULL, NULL),
    ('owner', 'empty', '{inherited,named}', NULL, NULL),
    ('column storage', 'empty', '{copied,inherited}', NULL, NULL),
    ('compression', 'empty', '{copied,inherited}', NULL, NULL),
    ('default', 'loaded', '{copied,inherited,named}', NULL, NULL),
    ('NOT NULL', 'loaded', '{copied,inherited,guarantee}', NULL, NULL),
    ('statistics target', 'loaded', '{}', NULL, NULL),
    ('column option', 'loaded', '{}', NULL, NULL),
    ('statistics object', 'loaded', '{}', 'pg_statistic_ext', 'STATISTICS %3$I.%2$I'),
    ('replica identity', 'loaded', '{}', NULL, NULL),
    ('key', 'loaded', '{inherited,guarantee}', 'pg_class', 'INDEX %3$I.%2$I'),
    ('index', 'loaded', '{inherited}', 'pg_class', 'INDEX %3$I.%2$I'),
    ('replica identity index', 'index', '{}', NULL, NULL),
    ('CLUSTER index', 'index', '{}', NULL, NULL),
    ('statistics target of the index', 'index', '{}', NULL, NULL),
    ('constraint', 'loaded', '{inherited,guarantee}', 'pg_constraint', 'CONSTRAINT %2$I ON %1$s'),
    ('foreign key', 'loaded', '{inherited,guarantee}', 'pg_constraint', 'CONSTRAINT %2$I ON %1$s'),
    ('row trigger', 'loaded', '{inherited,guarantee}', 'pg_trigger', 'TRIGGER %2$I ON %1$s'),
    ('state of the row trigger', 'loaded', '{inherited}', NULL, NULL),
    ('statement trigger', 'loaded', '{named}', 'pg_trigger', 'TRIGGER %2$I ON %1$s'),
    ('state of the statement trigger', 'loaded', '{named}', NULL, NULL),
    ('publication', 'loaded', '{}', NULL, NULL),
    ('privilege', 'last', '{named}', NULL, NULL),
    ('rule', 'last', '{named}', 'pg_rewrite', 'RULE %2$I ON %1$s'),
    ('policy', 'last', '{named}', 'pg_policy', 'POLICY %2$I ON %1$s'),
    ('row-level security', 'last', '{named}', NULL, NULL),
    ('comment', 'last', '{named}', NULL, NULL),
    ('column comment', 'last', '{copied,named}', NULL, NULL),
    ('tablespace', 'never', '{}', NULL, NULL),
    ('row type', 'never', '{}', NULL, NULL),
    ('foreign server', 'never', '{}', NULL, NULL),
    ('security label', 'never', '{}', NULL, NULL),
    ('invalid index', 'never', '{}', NULL, NULL),
    ('state of the triggers of the foreign key', 'never', '{}', NULL, NULL)
) AS kinds (kind, stage, flags, catalog, address);

-- The command is a format. Its arguments are the relation, the name, the schema and then the parts.
-- Two traits are the same if their kinds, commands and parts are, whatever they are named.
CREATE TYPE pg_temp.trait AS (kind text, command text, parts text[], name text, schema text,
                              object oid);

CREATE FUNCTION pg_temp.role_name(role oid) RETURNS text LANGUAGE sql
AS $function$ SELECT CASE role WHEN 0 THEN 'PUBLIC' ELSE role::regrole::text END $function$;

-- What stands between the start of a definition and the first separator, and what follows that.
CREATE FUNCTION pg_temp.split(definition text, start text, separator text) RETURNS text[]
LANGUAGE sql AS $function$
    SELECT ARRAY[left(rest, at - 1), substr(rest, at + length(separator))]
    FROM substr(definition, length(start) + 1) AS rest, strpos(rest, separator) AS at
$function$;

CREATE FUNCTION pg_temp.firing(enabled "char") RETURNS text LANGUAGE sql AS $function$
    SELECT CASE enabled WHEN 'D' THEN 'DISABLE' WHEN 'R' THEN 'ENABLE REPLICA'
                        WHEN 'A' THEN 'ENABLE ALWAYS' ELSE 'ENABLE' END
$function$;

CREATE FUNCTION pg_temp.options(options text[], prefix text DEFAULT '') RETURNS SETOF text
LANGUAGE sql AS $function$
    SELECT format('%s%I = %L', prefix, option_name, option_value) FROM pg_options_to_table(options)
$function$;

CREATE FUNCTION pg_temp.with_options(options text[]) RETURNS text LANGUAGE sql AS $function$
    SELECT coalesce(' WITH (' || string_agg(o, ', ') || ')', '') FROM pg_temp.options(options) AS o
$function$;

CREATE FUNCTION pg_temp.relation_traits(rel regclass) RETURNS SETOF pg_temp.trait
LANGUAGE plpgsql AS $function$
DECLARE
    c pg_class := (SELECT pg_class FROM pg_class WHERE oid = rel);
BEGIN
    RETURN QUERY SELECT kind, command, parts, NULL, NULL, NULL::oid FROM (
        SELECT 'persistence', NULL, ARRAY['UNLOGGED'] WHERE c.relpersistence = 'u'
        UNION ALL SELECT 'access method', NULL, ARRAY[quote_ident(amname)] FROM pg_am
                  WHERE oid = c.relam AND amname <> 'heap'
        UNION ALL SELECT 'storage parameter', NULL, ARRAY[pg_temp.options(c.reloptions)]
        UNION ALL SELECT 'storage parameter', NULL, ARRAY[pg_temp.options(reloptions, 'toast.')]
                  FROM pg_class WHERE oid = c.reltoastrelid
        UNION ALL SELECT 'owner', 'ALTER TABLE %1$s OWNER TO %4$s', ARRAY[c.relowner::regrole::text]
                  WHERE pg_get_userbyid(c.relowner) <> current_user AND c.relkind <> 'S'
        UNION ALL SELECT 'replica identity', 'ALTER TABLE %1$s REPLICA IDENTITY %4$s',
                         ARRAY[CASE c.relreplident WHEN 'f' THEN 'FULL' ELSE 'NOTHING' END]
                  WHERE c.relreplident IN ('f', 'n') AND c.relkind IN ('r', 'p')
        UNION ALL SELECT 'row-level security', 'ALTER TABLE %1$s %4$s ROW LEVEL SECURITY', ARRAY[mode]
                  FROM (VALUES ('ENABLE', c.relrowsecurity), ('FORCE', c.relforcerowsecurity))
                       AS modes (mode, wanted) WHERE wanted
        UNION ALL SELECT 'comment', 'COMMENT ON %4$s %1$s IS %5$L', ARRAY[CASE c.relkind WHEN 'S' THEN
                         'SEQUENCE' WHEN 'm' THEN 'MATERIALIZED VIEW' ELSE 'TABLE' END, comment]
                  FROM obj_description(rel, 'pg_class') AS comment WHERE comment IS NOT NULL
        UNION ALL SELECT 'privilege', 'REVOKE %4$s ON %1$s FROM %5$s',
                         ARRAY[string_agg(privilege_type, ', '), grantee::regrole::text]
                  FROM aclexplode(acldefault(CASE c.relkind WHEN 'S' THEN 's' ELSE 'r' END::"char",
                                             c.relowner))
                  WHERE c.relacl IS NOT NULL AND privilege_type NOT IN
                        (SELECT privilege_type FROM aclexplode(c.relacl) WHERE grantee = c.relowner)
                  GROUP BY grantee
        UNION ALL SELECT 'privilege', 'GRANT %4$s ON %1$s TO %5$s', ARRAY[
                         string_agg(DISTINCT privilege_type || columns, ', '), pg_temp.role_name(grantee)
                         || CASE WHEN is_grantable THEN ' WITH GRANT OPTION' ELSE '' END]
                  FROM (SELECT c.relacl, '' UNION ALL SELECT attacl, format(' (%I)', attname)
                        FROM pg_attribute WHERE attrelid = rel AND NOT attisdropped)
                       AS lists (acl, columns), aclexplode(acl)
                  WHERE grantee <> c.relowner OR columns <> '' GROUP BY grantee, is_grantable
        UNION ALL SELECT DISTINCT 'tablespace', NULL, ARRAY[quote_ident(spcname)]
                  FROM pg_class JOIN pg_tablespace ON pg_tablespace.oid = reltablespace
                  WHERE pg_class.oid = ANY (rel::oid ||
                                            ARRAY(SELECT indexrelid FROM pg_index WHERE indrelid = rel))
        UNION ALL SELECT 'row type', NULL, ARRAY[c.reloftype::regtype::text] WHERE c.reloftype <> 0
        UNION ALL SELECT 'foreign server', NULL, ARRAY[quote_ident(srvname)] FROM pg_foreign_table
                  JOIN pg_foreign_server ON pg_foreign_server.oid = ftserver WHERE ftrelid = rel
        UNION ALL SELECT DISTINCT 'security label', NULL, ARRAY[quote_literal(label)] FROM pg_seclabel
                  WHERE objoid = rel AND classoid = 'pg_class'::regclass
    ) AS traits (kind, command, parts);
END $function$;

-- to_jsonb() reads a column of a catalog that older releases lack. OFFSET 0 keeps the subqueries out of
-- VALUES, where they crash early releases of 11.
CREATE FUNCTION pg_temp.column_traits(rel regclass) RETURNS SETOF pg_temp.trait
LANGUAGE plpgsql AS $function$
BEGIN
    RETURN QUERY SELECT kind, command, ARRAY[quote_ident(attname), value], NULL, NULL, NULL::oid
    FROM pg_attribute a JOIN pg_type ON pg_type.oid = atttypid, to_jsonb(a) AS newer, LATERAL (SELECT
        (SELECT pg_get_expr(adbin, rel) FROM pg_attrdef WHERE adrelid = rel AND adnum = attnum
         AND coalesce(newer ->> 'attgenerated', '') = ''),
        attnotnull AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = rel AND contype = 'n'
                                   AND conkey[1] = attnum AND (connoinherit OR NOT convalidated)),
        (SELECT string_agg(o, ', ' ORDER BY o) FROM pg_temp.options(attoptions) AS o)
        OFFSET 0) AS its (expression, not_null, options), LATERAL (VALUES
        ('column storage', 'ALTER TABLE %1$s ALTER %4$s SET STORAGE %5$s',
         CASE nullif(attstorage, typstorage) WHEN 'p' THEN 'PLAIN' WHEN 'e' THEN 'EXTERNAL'
                                             WHEN 'm' THEN 'MAIN' WHEN 'x' THEN 'EXTENDED' END),
        ('compression', 'ALTER TABLE %1$s ALTER %4$s SET COMPRESSION %5$s',
         CASE newer ->> 'attcompression' WHEN 'p' THEN 'pglz' WHEN 'l' THEN 'lz4' END),
        ('default', 'ALTER TABLE %1$s ALTER %4$s SET DEFAULT %5$s', expression),
        ('NOT NULL', 'ALTER TABLE %1$s ALTER %4$s SET NOT NULL', CASE WHEN not_null THEN '' END),
        ('statistics target', 'ALTER TABLE ONLY %1$s ALTER %4$s SET STATISTICS %5$s',
         nullif(attstattarget, -1)::text),
        ('column option', 'ALTER TABLE ONLY %1$s ALTER %4$s SET (%5$s)', options),
        ('column comment', 'COMMENT ON COLUMN %1$s.%4$s IS %5$L', col_description(rel, attnum))
    ) AS traits (kind, command, value)
    WHERE attrelid = rel AND attnum > 0 AND NOT attisdropped AND value IS NOT NULL ORDER BY attnum;
END $function$;

-- The first two parts tell the index: its definition from USING on, and whether it is unique. A key
-- is a unique index or an exclusion constraint, and its third part is any constraint's definition.
CREATE FUNCTION pg_temp.index_traits(rel regclass) RETURNS SETOF pg_temp.trait
LANGUAGE plpgsql AS $function$
BEGIN
    RETURN QUERY SELECT kind, command, ARRAY[body, uniqueness] || more, relname::text, nspname::text,
                        indexrelid
    FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid
    JOIN pg_namespace ON pg_namespace.oid = relnamespace
    LEFT JOIN pg_constraint c ON conrelid = rel AND conindid = indexrelid
                                 AND contype IN ('p', 'u', 'x'),
    LATERAL (SELECT CASE WHEN indisunique THEN 'UNIQUE ' ELSE '' END,
                    indisvalid OR relkind = 'I') AS u (uniqueness, valid),
    substr(pg_get_indexdef(indexrelid), 1 + length(format('CREATE %sINDEX %I ON %s%s ', uniqueness,
           relname, CASE relkind WHEN 'I' THEN 'ONLY ' END, rel))) AS body,
    LATERAL (
        SELECT CASE WHEN NOT valid THEN 'invalid index' WHEN indisunique THEN 'key' ELSE 'index' END,
               'CREATE %5$sINDEX %2$I ON %1$s %4$s', '{}'::text[] WHERE contype IS NULL
        -- The definition of a primary key or a unique constraint lacks its index's options.
        UNION ALL SELECT 'key', 'ALTER TABLE %1$s ADD CONSTRAINT %2$I %6$s', ARRAY[regexp_replace(
                         pg_get_constraintdef(c.oid), '( DEFERRABLE( INITIALLY DEFERRED)?)?$',
                         CASE contype WHEN 'x' THEN '' ELSE pg_temp.with_options(reloptions) END || '\1')]
                  WHERE contype IS NOT NULL
        UNION ALL SELECT 'replica identity index', 'ALTER TABLE %1$s REPLICA IDENTITY USING INDEX %2$I',
                         '{}' WHERE indisreplident
        UNION ALL SELECT 'CLUSTER index', 'ALTER TABLE %1$s CLUSTER ON %2$I', '{}' WHERE indisclustered
        UNION ALL SELECT 'statistics target of the index',
                         'ALTER INDEX %3$I.%2$I ALTER %6$s SET STATISTICS %7$s',
                         ARRAY[attnum::text, attstattarget::text]
                  FROM pg_attribute WHERE attrelid = indexrelid AND attstattarget >= 0
    ) AS traits (kind, command, more) WHERE indrelid = rel ORDER BY indexrelid;
END $function$;

-- Bit 1 of tgtype is FOR EACH ROW. A foreign key to a partitioned table has a child for each of that
-- table's partitions, which is no trait.
CREATE FUNCTION pg_temp.object_traits(rel regclass) RETURNS SETOF pg_temp.trait
LANGUAGE plpgsql AS $function$
BEGIN
    RETURN QUERY SELECT CASE contype WHEN 'f' THEN 'foreign key' ELSE 'constraint' END,
        'ALTER TABLE %1$s ADD CONSTRAINT %2$I %4$s', ARRAY[pg_get_constraintdef(oid)], conname::text,
        NULL, oid
    FROM pg_constraint c WHERE conrelid = rel
    AND (contype IN ('c', 'f') OR contype = 'n' AND (connoinherit OR NOT convalidated))
    AND NOT EXISTS (SELECT FROM pg_constraint WHERE oid = c.conparentid AND confrelid <> c.confrelid)
    ORDER BY oid;

    RETURN QUERY SELECT format(kind, CASE tgtype & 1 WHEN 1 THEN 'row' ELSE 'statement' END), command,
        pg_temp.split(pg_get_triggerdef(oid), format('CREATE %sTRIGGER %I ', sort, tgname),
                      format(' ON %s ', rel)) || more, tgname::text, NULL, oid
    FROM pg_trigger, concat(CASE WHEN tgconstraint <> 0 THEN 'CONSTRAINT ' END) AS sort, LATERAL (
        SELECT '%s trigger', 'CREATE %6$sTRIGGER %2$I %4$s ON %1$s %5$s', sort
        UNION ALL SELECT 'state of the %s trigger', 'ALTER TABLE %1$s %6$s TRIGGER %2$I',
                         pg_temp.firing(tgenabled) WHERE tgenabled <> 'O'
    ) AS traits (kind, command, more)
    WHERE tgrelid = rel AND (NOT tgisinternal OR tgconstraint = 0) ORDER BY oid;

    RETURN QUERY SELECT DISTINCT 'state of the triggers of the foreign key', NULL, '{}'::text[],
                                 conname::text, NULL, c.oid
    FROM pg_trigger JOIN pg_constraint c ON c.oid = tgconstraint
    WHERE tgrelid = rel AND contype = 'f' AND tgenabled <> 'O';

    RETURN QUERY SELECT 'rule', 'CREATE OR REPLACE RULE %2$I%4$s TO %1$s%5$s' ||
        CASE ev_enabled WHEN 'O' THEN '' ELSE '; ALTER TABLE %1$s %6$s RULE %2$I' END,
        pg_temp.split(rtrim(pg_get_ruledef(oid), ';'), format('CREATE RULE %I', rulename),
                      format(' TO %s', rel)) || pg_temp.firing(ev_enabled), rulename::text, NULL, oid
    FROM pg_rewrite WHERE ev_class = rel AND rulename <> '_RETURN' ORDER BY oid;

    RETURN QUERY SELECT 'policy', 'DROP POLICY IF EXISTS %2$I ON %1$s; CREATE POLICY %2$I ON %1$s %4$s',
        ARRAY[format('AS %s FOR %s TO %s%s%s',
            CASE WHEN polpermissive THEN 'PERMISSIVE' ELSE 'RESTRICTIVE' END,
            CASE polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE'
                        WHEN 'd' THEN 'DELETE' ELSE 'ALL' END,
            (SELECT string_agg(pg_temp.role_name(r), ', ') FROM unnest(polroles) AS r),
            ' USING (' || pg_get_expr(polqual, rel) || ')',
            ' WITH CHECK (' || pg_get_expr(polwithcheck, rel) || ')')], polname::text, NULL, oid
    FROM pg_policy WHERE polrelid = rel ORDER BY oid;

    -- Its columns are sorted by name, since partitions may number them differently.
    RETURN QUERY SELECT 'statistics object',
        'CREATE STATISTICS %3$I.%2$I%4$s FROM %1$s; ALTER STATISTICS %3$I.%2$I OWNER TO %5$s' ||
        CASE WHEN target <> '-1' THEN '; ALTER STATISTICS %3$I.%2$I SET STATISTICS %6$s' ELSE '' END,
        ARRAY[replace(substr(left(pg_get_statisticsobjdef(s.oid), -length(format(' FROM %s', rel))),
                             1 + length(format('CREATE STATISTICS %I.%I', nspname, stxname))),
                      concat(' ON ', by_number), concat(' ON ', by_name)),
              stxowner::regrole::text, target], stxname::text, nspname::text, s.oid
    FROM pg_statistic_ext s JOIN pg_namespace ON pg_namespace.oid = stxnamespace,
    coalesce(to_jsonb(s) ->> 'stxstattarget', '-1') AS target,
    LATERAL (SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum),
                    string_agg(quote_ident(attname), ', ' ORDER BY attname)
             FROM pg_attribute WHERE attrelid = rel AND attnum = ANY (stxkeys)) AS c (by_number, by_name)
    WHERE stxrelid = rel ORDER BY s.oid;
END $function$;

-- The parts are the publication, its list of columns and its row filter. The last two came in 15.
CREATE FUNCTION pg_temp.publication_traits(rel regclass) RETURNS SETOF pg_temp.trait
LANGUAGE plpgsql AS $function$
DECLARE
    one record;
    clauses text[] := ARRAY['', ''];
BEGIN
    FOR one IN SELECT r.*, pubname FROM pg_publication_rel r JOIN pg_publication p ON p.oid = prpubid
               WHERE prrelid = rel ORDER BY prpubid LOOP
        IF pg_temp.release() >= 15 THEN
            SELECT ARRAY[concat(' (' || string_agg(quote_ident(attname), ', ' ORDER BY attname) || ')'),
                         concat(' WHERE (' || pg_get_expr(one.prqual, rel) || ')')]
            INTO clauses FROM pg_attribute WHERE attrelid = rel AND attnum = ANY (one.prattrs);
        END IF;
        RETURN QUERY SELECT 'publication', 'ALTER PUBLICATION %4$I ADD TABLE %1$s%5$s%6$s',
                            one.pubname::text || clauses, one.pubname::text, NULL, one.prpubid;
    END LOOP;
END $function$;

CREATE FUNCTION pg_temp.traits(rel regclass) RETURNS SETOF pg_temp.trait LANGUAGE sql AS $function$
    SELECT * FROM pg_temp.relation_traits(rel) UNION ALL SELECT * FROM pg_temp.column_traits(rel)
    UNION ALL SELECT * FROM pg_temp.index_traits(rel) UNION ALL SELECT * FROM pg_temp.object_traits(rel)
    UNION ALL SELECT * FROM pg_temp.publication_traits(rel)
$function$;
