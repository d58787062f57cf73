-- One key in each partition. The workloads truncate the first two by name, so there is no plain
-- form, and it takes at least two partitions.
CREATE TABLE deadlock (a int) PARTITION BY RANGE (a);
SELECT format('CREATE %s TABLE deadlock_%s PARTITION OF deadlock FOR VALUES FROM (%s) TO (%s)',
              :'unlogged', n, n, n + 1)
FROM generate_series(1, :parts) AS n \gexec
