-- The rows that events_0 holds in the partitioned table.
DELETE FROM events WHERE created_at < timestamptz '2024-01-01 UTC' + interval '732 hours';
