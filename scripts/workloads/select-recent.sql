-- Reads twenty events from some hour of the table's last day onwards.
--# table: events
--# rows: required
\set hours random(1, 24)
SELECT created_at, device, reading FROM events
WHERE created_at >= timestamptz '2025-01-01 UTC' - :hours * interval '1 hour'
ORDER BY created_at LIMIT 20;
