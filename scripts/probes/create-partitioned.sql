-- Creates a small partitioned table, with two columns and an expression as its key.
--# setup: keys
BEGIN;
CREATE TABLE new (a int, b int) PARTITION BY RANGE (a, (b + 1));
CREATE TABLE new_0 PARTITION OF new FOR VALUES FROM (0, 0) TO (0, MAXVALUE) PARTITION BY HASH (b);
CREATE TABLE new_0_0 PARTITION OF new_0 FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE new_0_1 PARTITION OF new_0 FOR VALUES WITH (MODULUS 4, REMAINDER 1);
ROLLBACK;
