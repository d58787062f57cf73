-- The select workload, but the server's calibrate.extra is the percentage of transactions that do
-- it twice. Run it with --define extra=-1.
--# key: id
\if :extra < 0
SELECT current_setting('calibrate.extra') AS extra \gset
\endif
\set id random(1, :rows)
SELECT value FROM bench WHERE id = :id;
\if random(1, 100) <= :extra
\set id random(1, :rows)
SELECT value FROM bench WHERE id = :id;
\endif
