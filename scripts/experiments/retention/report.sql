-- A long reader. It sleeps and does not compute, so that only its locks get in the way.
SELECT max(created_at), pg_sleep(1.5) FROM events;
