-- The log of events with no partitions.
CREATE :unlogged TABLE events (created_at timestamptz NOT NULL, device int NOT NULL, reading int NOT NULL);
