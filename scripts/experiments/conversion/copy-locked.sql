-- Copies all rows in one transaction. Everyone waits: under a weaker lock, a transaction that reads
-- and then writes would deadlock with the swap of the names.
\ir steps.sql
SELECT pg_temp.create_table(:'all_ends', 0) \gexec
BEGIN;
LOCK TABLE :old_table;
SELECT pg_temp.copy_rows('') \gexec
SELECT pg_temp.create_indexes() \gexec
SELECT pg_temp.swap_names() \gexec
COMMIT;
SELECT pg_temp.drop_old();
