-- Inserts into lists and hashes as the first statements of a connection.
--# setup: strategies
--# connect: each
--# protocol: simple
BEGIN;
INSERT INTO by_list VALUES (1, 0);
INSERT INTO by_hash VALUES (1, 0);
ROLLBACK;
