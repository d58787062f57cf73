-- Copies 20000 rows into a plain table.
--# setup: strategies
--# plain: yes
BEGIN;
TRUNCATE plain;
COPY plain FROM STDIN (FORMAT csv);
\rows 20000
:row,0
\.
ROLLBACK;
