-- One column, no index and no rows, as in "Delay locking partitions during INSERT and UPDATE".
\if :partitioned
--# bounds: disjoint
--# keys: SELECT min(a) FROM generate_series(0, :parts - 1) AS n, generate_series(1, 1000) AS a WHERE satisfies_hash_partition('hashp'::regclass, :parts, n, a) GROUP BY n ORDER BY 1
CREATE TABLE hashp (a int) PARTITION BY HASH (a);
SELECT format('CREATE %s TABLE hashp_%s PARTITION OF hashp '
              'FOR VALUES WITH (MODULUS %s, REMAINDER %s)', :'unlogged', n, :parts, n)
FROM generate_series(0, :parts - 1) AS n \gexec
\else
CREATE :unlogged TABLE hashp (a int);
\endif
