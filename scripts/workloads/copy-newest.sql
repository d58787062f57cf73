-- Loads 20000 rows with COPY, all into one partition.
--# table: copied
--# rows: required
--# count: SELECT count(*) / 20000.0 FROM batch
COPY batch FROM 'newest_rows.txt';
