-- An empty table in equal ranges of id, and three sets of 20000 rows to load into it.
\if :partitioned
--# bounds: disjoint
CREATE TABLE batch (id int NOT NULL, value int NOT NULL) PARTITION BY RANGE (id);
SELECT format('CREATE %s TABLE batch_%s PARTITION OF batch FOR VALUES FROM (%s) TO (%s)',
              :'unlogged', n, n * keys / :parts + 1, (n + 1) * keys / :parts + 1)
FROM generate_series(0, :parts - 1::bigint) AS n, greatest(20000, :parts) AS keys \gexec
\else
CREATE :unlogged TABLE batch (id int NOT NULL, value int NOT NULL);
\endif
CREATE TABLE sorted_rows AS SELECT id, 0 AS value FROM generate_series(1, 20000) AS id;
CREATE TABLE newest_rows AS SELECT 20000 AS id, id AS value FROM sorted_rows;

-- By a hash, since random() would give each build another order.
CREATE TABLE random_rows AS SELECT * FROM sorted_rows ORDER BY hashint4(id), id;
