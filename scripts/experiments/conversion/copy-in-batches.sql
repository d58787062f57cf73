-- A trigger repeats each change in the new table, while the old rows are copied 100 blocks at a time.
-- Before PostgreSQL 14, each batch reads the whole table.
\ir steps.sql
SELECT (SELECT string_agg(format('%I = OLD.%1$I', attname), ' AND ') FROM pg_attribute
        WHERE attrelid = old AND (attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1]) OR attname = key)) AS same_row
FROM conversion LEFT JOIN pg_index ON indrelid = old AND indisprimary \gset
SELECT 'DO $$BEGIN RAISE ''copying in batches needs a primary key''; END$$' FROM conversion
WHERE NOT EXISTS (SELECT FROM pg_index WHERE indrelid = old AND indisprimary) \gexec

SELECT pg_temp.create_table(:'all_ends', 0) \gexec
SELECT pg_temp.create_indexes() \gexec
SELECT format('CREATE FUNCTION %s.partbench_repeat() RETURNS trigger LANGUAGE plpgsql AS %L', schema,
    format('BEGIN IF TG_OP <> ''INSERT'' THEN DELETE FROM %s WHERE %s; END IF; IF TG_OP <> ''DELETE'' '
           'THEN INSERT INTO %1$s (%3$s) OVERRIDING SYSTEM VALUE VALUES (NEW.%s); END IF; RETURN NULL; END',
           new, :'same_row', array_to_string(columns, ', '), array_to_string(columns, ', NEW.'))),
       format('CREATE TRIGGER partbench_repeat AFTER INSERT OR UPDATE OR DELETE ON %s FOR EACH ROW '
              'EXECUTE PROCEDURE %s.partbench_repeat()', old, schema) FROM conversion \gexec

-- FOR SHARE keeps a row from changing while it is copied.
SELECT pg_temp.copy_rows(format('WHERE ctid >= ''(%s,0)'' AND ctid < ''(%s,0)'' FOR SHARE '
                                'ON CONFLICT DO NOTHING', block, block + 100))
FROM conversion,
     generate_series(0, pg_relation_size(old) / current_setting('block_size')::int, 100) AS block \gexec

BEGIN;
LOCK TABLE :old_table;
DROP TRIGGER partbench_repeat ON :old_table;
SELECT pg_temp.swap_names() \gexec
COMMIT;
SELECT pg_temp.drop_old();
