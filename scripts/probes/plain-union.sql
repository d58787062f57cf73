-- Plans and runs a UNION ALL of a plain table, which appends and merges as partitions do.
--# setup: indexed
--# plain: yes
--# protocol: simple
SELECT a FROM plain UNION ALL SELECT b FROM plain ORDER BY 1 LIMIT 100;
