-- Reads one row by its key.
--# key: id
--# rows: required
\set id random(1, :rows)
SELECT value FROM bench WHERE id = :id;
