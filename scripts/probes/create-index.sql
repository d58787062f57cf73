-- Adds a primary key to every partition.
--# setup: strategies
--# parts: 4 100
BEGIN;
ALTER TABLE by_hash ADD PRIMARY KEY (a);
ROLLBACK;
