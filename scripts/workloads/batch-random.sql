-- Loads 20000 rows with one INSERT, in no order.
--# table: batch
--# rows: required
--# count: SELECT count(*) / 20000.0 FROM batch
INSERT INTO batch SELECT * FROM random_rows;
