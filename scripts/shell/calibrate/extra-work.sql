-- The select workload, but :extra percent of its transactions do it twice.
-- So do a client's first ten, or the second statement would make its generic plan while timed.
--# key: id
\set runs :runs + 1
\set id random(1, :rows)
SELECT value FROM bench WHERE id = :id;
\if random(1, 100) <= :extra or :runs <= 10
\set id random(1, :rows)
SELECT value FROM bench WHERE id = :id;
\endif
