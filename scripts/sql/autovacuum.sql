-- Gives the commands that do to this database what autovacuum would do in time, by the rules of
-- relation_needs_vacanalyze(). A setting partbench.NAME stands in for the server's NAME.

-- A session's counts arrive when it ends. Before 15 they may then be half a second old.
DO $$
BEGIN
    FOR attempt IN 1..120 LOOP
        EXIT WHEN NOT EXISTS (SELECT FROM pg_stat_activity
                              WHERE datname = current_database() AND pid <> pg_backend_pid()
                                AND backend_type = 'client backend');
        PERFORM pg_sleep(0.01), pg_stat_clear_snapshot();
    END LOOP;
    PERFORM pg_sleep(0.5) WHERE current_setting('server_version_num')::int < 150000;
END$$;

WITH server AS (
    SELECT jsonb_object_agg(name, coalesce(nullif(current_setting('partbench.' || name, true), ''),
                                           setting)) AS settings,
           has_schema_privilege('pg_toast', 'USAGE') AS reaches_toast
    FROM pg_settings WHERE name LIKE 'autovacuum%'
), tables AS (
    -- A partitioned table has no rows of its own, so nothing ever makes it due.
    SELECT c.oid, c.relkind, greatest(c.reltuples, 0) AS tuples, reaches_toast,
           1 - least(coalesce((to_jsonb(c) ->> 'relallfrozen')::float8 / nullif(c.relpages, 0), 0),
                     1) AS unfrozen,
           to_jsonb(s) AS counts,
           settings || coalesce((SELECT jsonb_object_agg(option_name, option_value)
                                 FROM pg_options_to_table(coalesce(c.reloptions, owner.reloptions))),
                                '{}') AS options
    FROM server, pg_stat_all_tables s
    JOIN pg_class c ON c.oid = s.relid
    LEFT JOIN pg_class owner ON owner.reltoastrelid = c.oid
    WHERE c.relkind IN ('r', 'm', 't') AND c.relpersistence <> 't' AND NOT c.relisshared
      AND (c.relkind <> 't' OR reaches_toast) AND s.n_dead_tup + s.n_mod_since_analyze + s.n_tup_ins > 0
), due AS (
    SELECT oid, reaches_toast,
           (counts ->> 'n_dead_tup')::float8 >
               least((options ->> 'autovacuum_vacuum_threshold')::float8 +
                     (options ->> 'autovacuum_vacuum_scale_factor')::float8 * tuples,
                     nullif((options ->> 'autovacuum_vacuum_max_threshold')::float8, -1))
           OR (counts ->> 'n_ins_since_vacuum')::float8 >
               nullif((options ->> 'autovacuum_vacuum_insert_threshold')::float8, -1) +
               (options ->> 'autovacuum_vacuum_insert_scale_factor')::float8 * tuples * unfrozen
               AS vacuums,
           relkind <> 't' AND oid <> 'pg_statistic'::regclass AND
           (counts ->> 'n_mod_since_analyze')::float8 >
               (options ->> 'autovacuum_analyze_threshold')::float8 +
               (options ->> 'autovacuum_analyze_scale_factor')::float8 * tuples AS analyses
    FROM tables
    WHERE (options ->> 'autovacuum')::bool AND coalesce((options ->> 'autovacuum_enabled')::bool, true)
)
SELECT CASE WHEN vacuums IS NOT TRUE THEN 'ANALYZE '
            WHEN reaches_toast AND current_setting('server_version_num')::int >= 140000
            THEN format('VACUUM (PROCESS_TOAST false, ANALYZE %s) ', analyses::text)
            WHEN analyses THEN 'VACUUM ANALYZE '
            ELSE 'VACUUM ' END || oid::regclass
FROM due WHERE vacuums OR analyses ORDER BY oid
