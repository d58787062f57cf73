-- The select workload, but :extra percent of its transactions do it twice.
--# key: id
\set id random(1, :rows)
SELECT value FROM bench WHERE id = :id;
\if random(1, 100) <= :extra
\set id random(1, :rows)
SELECT value FROM bench WHERE id = :id;
\endif
