-- Loads 20000 rows with one INSERT, all into one partition.
--# table: batch
--# rows: required
--# count: SELECT count(*) / 20000.0 FROM batch
INSERT INTO batch SELECT * FROM newest_rows;
