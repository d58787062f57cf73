-- Plans ordered reads through two levels, and for min and max.
--# setup: keys
--# protocol: simple
(SELECT a FROM levels ORDER BY a, b LIMIT 5) UNION ALL SELECT max(a) - min(a) FROM levels;
