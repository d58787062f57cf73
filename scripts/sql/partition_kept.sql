-- Which traits of a table and of its partitions a design keeps, and on which of its relations.

-- A statement to run, or else a sentence on a change. A change that gives up a guarantee also has a
-- few words for that guarantee.
CREATE TYPE pg_temp.step AS (statement text, change text, given_up text);

-- `members` are the old table and then its partitions at any depth. `leaves` are the new partitions,
-- and none for the plain table. `stem` starts the names of their indexes and statistics objects.
CREATE TYPE pg_temp.design AS (tab regclass, members oid[], key name, has_nulls bool, leaves text[],
                               stem text, unlogged bool);

-- The holder is the table, or another relation whose trait must be given again. A shared trait was
-- on each of the old partitions. The object is then that of the first.
CREATE TEMP TABLE kept (LIKE pg_temp.trait, holder regclass, shared bool DEFAULT false,
                        on_holder bool DEFAULT true, on_leaves bool DEFAULT false, number serial);

CREATE FUNCTION pg_temp.describe(kind text, name text, parts text[]) RETURNS text LANGUAGE sql
AS $function$
    SELECT format('the %s %s', kind, coalesce(quote_ident(name), rtrim(array_to_string(parts, ' '))))
$function$;

-- A plain table stands for its future partitions too.
CREATE FUNCTION pg_temp.keep_own(design pg_temp.design) RETURNS void LANGUAGE sql AS $function$
    INSERT INTO pg_temp.kept
    SELECT trait.*, design.tab, false, design.leaves = '{}' OR kind <> 'CLUSTER index',
           kind = 'owner' OR relkind = 'r' AND NOT inherited AND NOT named
    FROM pg_temp.traits(design.tab) AS trait JOIN pg_temp.kinds USING (kind), pg_class
    WHERE oid = design.tab;

    -- ANALYZE reads n_distinct for a plain table, and n_distinct_inherited for a partitioned one.
    INSERT INTO pg_temp.kept (kind, command, parts, holder)
    SELECT 'column option', 'ALTER TABLE ONLY %1$s ALTER %4$I SET (%5$s = %6$L)',
           ARRAY[attname::text, new, option_value], design.tab
    FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid, pg_options_to_table(attoptions),
         (VALUES ('r', true, 'n_distinct', 'n_distinct_inherited'),
                 ('p', false, 'n_distinct_inherited', 'n_distinct')) AS names (was, partitioned, old, new)
    WHERE attrelid = design.tab AND NOT attisdropped
    AND (was, partitioned, old) = (relkind::text, design.leaves <> '{}', option_name)
$function$;

-- Keeps what the old partitions have in common beyond their parent's traits, and says what only some
-- have. An empty partition, such as a default one, need not have an index that all the others have.
-- A foreign partition need have nothing.
CREATE FUNCTION pg_temp.keep_shared(design pg_temp.design) RETURNS SETOF pg_temp.step
LANGUAGE plpgsql AS $function$
DECLARE
    leaves oid[] := ARRAY(SELECT oid FROM pg_class WHERE oid = ANY (design.members[2:])
                          AND relkind = 'r');
    filled oid[] := '{}';
    member regclass;
    has_rows bool;
BEGIN
    FOREACH member IN ARRAY leaves LOOP
        EXECUTE format('SELECT EXISTS (SELECT FROM %s)', member) INTO has_rows;
        filled := filled || CASE WHEN has_rows THEN ARRAY[member::oid] END;
    END LOOP;
    CREATE TEMP TABLE of_partitions AS
    SELECT DISTINCT ON (kind, command, parts, copy) *, count(*) OVER same AS holders,
           count(*) FILTER (WHERE relation = ANY (leaves)) OVER same = cardinality(leaves) OR
           kind IN ('key', 'index') AND filled <> '{}' AND
           count(*) FILTER (WHERE relation = ANY (filled)) OVER same = cardinality(filled) AS common
    FROM (SELECT trait.*, relation,
                 row_number() OVER (PARTITION BY relation, kind, command, parts ORDER BY name) AS copy
          FROM unnest(design.members[2:]) AS relation, pg_temp.traits(relation) AS trait) AS traits
    WINDOW same AS (PARTITION BY kind, command, parts, copy)
    ORDER BY kind, command, parts, copy, relation <> ALL (leaves), relation;

    DELETE FROM pg_temp.of_partitions AS its USING pg_temp.kinds
    WHERE kinds.kind = its.kind AND (inherited OR design.leaves = '{}' AND stage <> 'create')
    AND EXISTS (SELECT FROM pg_temp.kept WHERE kind = its.kind AND (name = its.name OR
                    (command, parts) = (its.command, its.parts) AND its.copy = 1));

    INSERT INTO pg_temp.kept
    SELECT kind, command, parts, name, schema, object, design.tab, true,
           design.leaves = '{}' AND NOT named, true
    FROM pg_temp.of_partitions JOIN pg_temp.kinds USING (kind) WHERE common ORDER BY object, parts;

    RETURN QUERY SELECT NULL, format('Every design lacks what only some of the %s partitions of %s had: '
            '%s%s.', cardinality(design.members) - 1, design.tab, array_to_string((array_agg(
                format('%s (on %s)', pg_temp.describe(kind, name, parts), holders)
                ORDER BY holders DESC, relation, name, parts))[1:3], ', '),
            ', and ' || nullif(greatest(count(*) - 3, 0), 0) || ' more of that kind'),
        CASE WHEN guarantee THEN format('%ss of single partitions', kind) END
    FROM pg_temp.of_partitions JOIN pg_temp.kinds USING (kind) WHERE NOT common
    GROUP BY place, kind, guarantee ORDER BY place;
    DROP TABLE pg_temp.of_partitions;
END $function$;

-- Where a trait goes, and its name there. No two indexes or statistics objects may share a name.
CREATE FUNCTION pg_temp.targets(design pg_temp.design, one pg_temp.kept)
RETURNS TABLE (relation text, name text, schema text) LANGUAGE sql AS $function$
    SELECT relation, CASE WHEN one.schema IS NULL OR i IS NULL AND NOT one.shared THEN one.name
        ELSE concat(design.stem, '_p' || i, CASE WHEN one.parts[3] LIKE 'PRIMARY KEY%' THEN '_pkey'
                                                 ELSE '_local' || one.number END) END,
        CASE WHEN i IS NULL AND NOT one.shared THEN one.schema ELSE
            (SELECT nspname::text FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
             WHERE pg_class.oid = design.tab) END
    FROM (SELECT one.holder::text, NULL WHERE one.on_holder UNION ALL
          SELECT * FROM unnest(design.leaves) WITH ORDINALITY WHERE one.on_leaves)
         AS targets (relation, i)
$function$;

-- Those that give one trait, with its comment. That of a key may be on its index or its constraint.
CREATE FUNCTION pg_temp.trait_statements(design pg_temp.design, one pg_temp.kept)
RETURNS SETOF pg_temp.step LANGUAGE sql AS $function$
    SELECT format(command, VARIADIC ARRAY[relation, name, schema] || parts), NULL, NULL
    FROM pg_temp.targets(design, one), (
        SELECT 1, one.command, one.parts
        UNION ALL SELECT 2, 'COMMENT ON ' || address || ' IS %4$L', ARRAY[comment]
                  FROM pg_temp.kinds, obj_description(one.object, catalog::name) AS comment
                  WHERE kind = one.kind AND comment IS NOT NULL
        UNION ALL SELECT 3, 'COMMENT ON CONSTRAINT %2$I ON %1$s IS %4$L', ARRAY[comment]
                  FROM pg_constraint, obj_description(oid, 'pg_constraint') AS comment
                  WHERE one.kind = 'key' AND one.parts[3] IS NOT NULL AND conindid = one.object
                  AND contype <> 'f' AND comment IS NOT NULL
    ) AS commands (place, command, parts) ORDER BY place
$function$;

-- What follows the columns in CREATE TABLE or CREATE MATERIALIZED VIEW.
CREATE FUNCTION pg_temp.storage_clauses(rel regclass) RETURNS text LANGUAGE sql AS $function$
    SELECT concat(' USING ' || (array_agg(parts[1] ORDER BY shared DESC)
                                FILTER (WHERE kind = 'access method'))[1],
                  ' WITH (' || string_agg(parts[1], ', ' ORDER BY number)
                               FILTER (WHERE kind = 'storage parameter') || ')')
    FROM pg_temp.kept WHERE holder = rel
$function$;
