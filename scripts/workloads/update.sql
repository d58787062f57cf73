-- Updates one row by its key. The row stays in its partition.
--# key: id
--# rows: required
--# count: SELECT sum(value) FROM bench
\set id random(1, :rows)
UPDATE bench SET value = value + 1 WHERE id = :id;
