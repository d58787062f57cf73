-- :rows events from 1000 devices, evenly through 2024, in the order of their time.
INSERT INTO events
SELECT timestamptz '2024-01-01 UTC' + interval '8784 hours' * ((n - 0.5) / :rows)::float8, n % 1000 + 1, 0
FROM generate_series(1, :rows) AS n;
CREATE INDEX ON events (created_at);
