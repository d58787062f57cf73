-- Copies 20000 sorted rows into one range partition.
--# setup: strategies
BEGIN;
TRUNCATE by_range_0;
COPY by_range FROM STDIN (FORMAT csv);
\rows 20000
\set a :row / 2000
:a,:row
\.
ROLLBACK;
