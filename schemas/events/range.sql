-- A log of events, in equal ranges of time over the year 2024. The newest partition stays open far
-- beyond that, so rows with today's time land in it. The oldest is events_0.
\if :partitioned
--# bounds: disjoint
CREATE TABLE events (created_at timestamptz NOT NULL, device int NOT NULL, reading int NOT NULL)
    PARTITION BY RANGE (created_at);
SELECT format('CREATE %s TABLE events_%s PARTITION OF events FOR VALUES FROM (%L) TO (%L)',
              :'unlogged', n, start + n * length,
              CASE WHEN n + 1 < :parts THEN start + (n + 1) * length ELSE '3000-01-01 UTC' END)
FROM generate_series(0, :parts - 1) AS n,
     (SELECT timestamptz '2024-01-01 UTC', interval '8784 hours' / :parts) AS year (start, length) \gexec
\else
\ir common/plain.sql
\endif
\ir common/rows.sql
