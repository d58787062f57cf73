-- DELETE gets a plain table, and the other actions twelve partitions. All have the same rows.
\set parts 12
\set unlogged
SELECT :'during' <> 'delete' AS partitioned \gset
\ir ../../../schemas/events/range.sql
