-- Copies 2000 rows through two levels, with an index and other orders of columns.
--# setup: keys
BEGIN;
COPY levels FROM STDIN (FORMAT csv);
\rows 2000
\set a :row * (:parts / 2) / 2000
\set b :row + 20
:a,:b,0
\.
ROLLBACK;
