-- Makes the old table the first partition. ATTACH reads all of it, while everyone waits.
\ir steps.sql
SELECT pg_temp.create_table(:'later_ends', 1) \gexec
SELECT pg_temp.create_indexes() \gexec
SELECT pg_temp.prepare_old() \gexec
BEGIN;
LOCK TABLE :old_table;
SELECT pg_temp.swap_names() \gexec
SELECT pg_temp.attach_old(:'later_ends') \gexec
COMMIT;
