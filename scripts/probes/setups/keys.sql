-- Less usual keys and shapes, each with about :parts partitions. Up to 100 of those have 10 rows.

-- Two ranges of b for each a. The default partition has a level of its own.
CREATE TABLE by_columns (a int, b int, c int) PARTITION BY RANGE (a, b);
SELECT format('CREATE TABLE by_columns_%s PARTITION OF by_columns FOR VALUES FROM (%s, %s) TO (%2$s, %4$s)',
              n, n / 2, (ARRAY['MINVALUE', '10'])[n % 2 + 1], (ARRAY['10', 'MAXVALUE'])[n % 2 + 1])
FROM generate_series(0, :parts - 3) AS n \gexec
CREATE TABLE by_columns_default PARTITION OF by_columns DEFAULT PARTITION BY LIST (c);
CREATE TABLE by_columns_default_0 PARTITION OF by_columns_default FOR VALUES IN (0);
CREATE TABLE by_columns_default_1 PARTITION OF by_columns_default DEFAULT;

CREATE TABLE by_hashes (a int, b int, c int) PARTITION BY HASH (a, b);
CREATE TABLE by_expression (name varchar(20), c int) PARTITION BY LIST (lower(name));
SELECT format('CREATE TABLE by_hashes_%s PARTITION OF by_hashes FOR VALUES WITH (MODULUS %s, REMAINDER %1$s)',
              n, :parts),
       format('CREATE TABLE by_expression_%s PARTITION OF by_expression FOR VALUES IN (''name%1$s'')', n)
FROM generate_series(0, :parts - 1) AS n \gexec

-- One range for each a, with two ranges of b under it. Each level has another order of columns.
CREATE TABLE levels (a int, b int, c int) PARTITION BY RANGE (a);
SELECT format('CREATE TABLE levels_%s (b int, c int, a int) PARTITION BY RANGE (b)', n),
       format('CREATE TABLE levels_%s_0 (c int, b int, a int)', n),
       format('CREATE TABLE levels_%s_1 (c int, a int, b int)', n),
       format('ALTER TABLE levels_%s ATTACH PARTITION levels_%1$s_0 FOR VALUES FROM (MINVALUE) TO (10)', n),
       format('ALTER TABLE levels_%s ATTACH PARTITION levels_%1$s_1 FOR VALUES FROM (10) TO (MAXVALUE)', n),
       format('ALTER TABLE levels ATTACH PARTITION levels_%s FOR VALUES FROM (%1$s) TO (%s)', n, n + 1)
FROM generate_series(0, :parts / 2 - 1) AS n \gexec

INSERT INTO levels SELECT n / 20, n % 20, 0 FROM generate_series(0, least(:parts / 2, 50) * 20 - 1) AS n;
ALTER TABLE levels ADD PRIMARY KEY (a, b);
INSERT INTO by_columns SELECT * FROM levels;
INSERT INTO by_hashes SELECT * FROM levels WHERE a < 10;
INSERT INTO by_expression SELECT 'Name' || n / 10, 0 FROM generate_series(0, 10 * least(:parts, 100) - 1) AS n;

-- 2000 rows to load, for all the partitions in no order, and up to 200 of levels' own keys.
CREATE TABLE scattered AS
SELECT n * 7919 % (:parts / 2) AS a, n * 7 % 20 AS b, n AS c, 'Name' || n * 7919 % :parts AS name
FROM generate_series(0, 1999) AS n;
CREATE TABLE picks AS SELECT a, b FROM levels WHERE b % 5 = 1 ORDER BY a, b;

CREATE TABLE spare (c int, b int, a int);

VACUUM (FREEZE, ANALYZE);
