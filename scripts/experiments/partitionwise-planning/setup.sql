-- One table of :parts ranges, with two indexes and no rows. The script joins it to itself.
CREATE TABLE t (a int PRIMARY KEY, b int) PARTITION BY RANGE (a);
CREATE INDEX ON t (b);
SELECT format('CREATE TABLE t_%s PARTITION OF t FOR VALUES FROM (%s) TO (%s)', n, 1000 * n, 1000 * (n + 1))
FROM generate_series(0, :parts - 1) AS n \gexec
