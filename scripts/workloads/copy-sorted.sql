-- Loads 20000 rows with COPY, in key order.
--# table: copied
--# rows: required
--# count: SELECT count(*) / 20000.0 FROM batch
COPY batch FROM 'sorted_rows.txt';
