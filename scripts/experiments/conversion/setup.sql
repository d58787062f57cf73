-- The plain table of events, with a key.
\set partitioned false
\set unlogged
\ir ../../../schemas/events/range.sql
ALTER TABLE events ADD id bigserial PRIMARY KEY;
