-- pgbench's built-in select-only: reads one account's balance.
--# table: pgbench
--# key: aid
--# rows: required
\set aid random(1, 100000 * :scale)
SELECT abalance FROM pgbench_accounts WHERE aid = :aid;
