-- t has the even keys below 100000 in :parts ranges, with two indexes. plain has the same rows.
-- Pages have room, so that an update of c writes to no index.
CREATE TABLE t (a int PRIMARY KEY, b int, c int) PARTITION BY RANGE (a);
SELECT format('CREATE TABLE t_%s PARTITION OF t FOR VALUES FROM (%s) TO (%s) WITH (fillfactor = 80)',
              n, n * 100000 / :parts, (n + 1) * 100000 / :parts)
FROM generate_series(0, :parts - 1) AS n \gexec
INSERT INTO t SELECT a, a * 7919 % 100000, 0 FROM generate_series(0, 99999, 2) AS a;
CREATE INDEX t_b ON t (b);

CREATE TABLE plain (LIKE t INCLUDING ALL) WITH (fillfactor = 80);
INSERT INTO plain SELECT * FROM t;

-- 200 of the keys, spread over all the ranges.
CREATE TABLE picks AS SELECT a FROM generate_series(0, 99999, 500) AS a;

-- Tables to attach, one for each of two clients. The check is what DETACH CONCURRENTLY would add.
CREATE TABLE spare_0 (LIKE t INCLUDING ALL, CHECK (a >= 100000 AND a < 100001));
CREATE TABLE spare_1 (LIKE t INCLUDING ALL);

CREATE VIEW checked AS SELECT * FROM t WHERE c >= 0 WITH CHECK OPTION;
CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';

VACUUM (FREEZE, ANALYZE);
