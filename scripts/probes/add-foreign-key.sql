-- Adds and checks foreign keys from a partitioned table, and to one.
--# setup: constraints
--# since: 12
--# parts: 4 100
BEGIN;
ALTER TABLE watched ADD FOREIGN KEY (amount) REFERENCES customers;
ALTER TABLE picks ADD FOREIGN KEY (id) REFERENCES orders;
ROLLBACK;
