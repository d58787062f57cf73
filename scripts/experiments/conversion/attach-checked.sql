-- Makes the old table the first partition. A CHECK is validated first, under a lock that lets the
-- load pass, and ATTACH then reads nothing.
\ir steps.sql
SELECT pg_temp.create_table(:'later_ends', 1) \gexec
SELECT pg_temp.create_indexes() \gexec
SELECT pg_temp.prepare_old() \gexec
SELECT format('ALTER TABLE %s ADD CONSTRAINT partbench_bound CHECK (%I IS NOT NULL AND %2$I < %L) NOT VALID',
              old, key, (:'later_ends'::text[])[1]) FROM conversion \gexec
ALTER TABLE :old_table VALIDATE CONSTRAINT partbench_bound;
BEGIN;
LOCK TABLE :old_table;
SELECT pg_temp.swap_names() \gexec
SELECT pg_temp.attach_old(:'later_ends') \gexec
COMMIT;
