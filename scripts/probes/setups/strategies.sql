-- A table for each strategy, with no indexes and few rows. A range has 10 keys, and a list has 2.
-- The first range takes bulk loads. It is unlogged, so that routing is more of a row's cost.
CREATE TABLE by_range (a int, b int) PARTITION BY RANGE (a);
CREATE TABLE by_list (a int, b int) PARTITION BY LIST (a);
CREATE TABLE by_hash (a int, b int) PARTITION BY HASH (a);
SELECT format('CREATE %s TABLE by_range_%s PARTITION OF by_range FOR VALUES FROM (%s) TO (%s)',
              CASE n WHEN 0 THEN 'UNLOGGED' END, n, 10 * n, 10 * n + 10)
FROM generate_series(0, :parts - 2) AS n \gexec
SELECT format('CREATE TABLE by_list_%s PARTITION OF by_list FOR VALUES IN (%s, %s)', n, 2 * n, 2 * n + 1)
FROM generate_series(0, :parts - 3) AS n \gexec
SELECT format('CREATE TABLE by_hash_%s PARTITION OF by_hash FOR VALUES WITH (MODULUS %s, REMAINDER %1$s)',
              n, :parts)
FROM generate_series(0, :parts - 1) AS n \gexec
CREATE TABLE by_range_default PARTITION OF by_range DEFAULT;
CREATE TABLE by_list_null PARTITION OF by_list FOR VALUES IN (NULL, -1);
CREATE TABLE by_list_default PARTITION OF by_list DEFAULT;

CREATE TABLE by_bool (a bool, b int) PARTITION BY LIST (a);
CREATE TABLE by_bool_true PARTITION OF by_bool FOR VALUES IN ('true');
CREATE TABLE by_bool_false PARTITION OF by_bool FOR VALUES IN ('false');
CREATE TABLE by_bool_null PARTITION OF by_bool FOR VALUES IN (NULL);

CREATE UNLOGGED TABLE plain (a int, b int);
CREATE TABLE spare (a int, b int);

-- Only about 100 partitions get rows, since an empty one has a third of the files to copy.
INSERT INTO by_range SELECT a, a % 7 FROM generate_series(0, 10 * least(:parts - 1, 100) - 1) AS a;
INSERT INTO by_list SELECT a, a % 7 FROM generate_series(0, 2 * least(:parts - 2, 100) - 1) AS a;
INSERT INTO by_hash SELECT a, a % 7 FROM generate_series(0, 299) AS a;
INSERT INTO by_bool VALUES (true, 1), (false, 2), (NULL, 3);

-- Rows to load: 20000 for the first range, and 2000 for all of them in no order.
CREATE TABLE sorted AS SELECT b / 2000 AS a, b FROM generate_series(0, 19999) AS b;
CREATE TABLE scattered AS SELECT b * 7919 % (10 * :parts - 10) AS a, b FROM generate_series(0, 1999) AS b;

VACUUM (FREEZE, ANALYZE);
