-- Reads one row by a column that is not the partition key, so nothing is pruned.
--# table: hp
--# rows: required
SELECT * FROM hp WHERE b = 1;
