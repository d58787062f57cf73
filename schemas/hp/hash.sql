-- Partitioned on a and indexed on b, so that a search by b reads every partition's index.
\if :partitioned
--# bounds: disjoint
CREATE TABLE hp (a int, b int) PARTITION BY HASH (a);
SELECT format('CREATE %s TABLE hp_%s PARTITION OF hp FOR VALUES WITH (MODULUS %s, REMAINDER %s)',
              :'unlogged', n, :parts, n)
FROM generate_series(0, :parts - 1) AS n \gexec
\else
CREATE :unlogged TABLE hp (a int, b int);
\endif
CREATE INDEX ON hp (b);
INSERT INTO hp SELECT n, n FROM generate_series(1, 140000) AS n;
