-- Reads all of two levels as the first statement of a connection, which loads each key.
--# setup: keys
--# connect: each
--# protocol: simple
SELECT count(*) FROM levels;
