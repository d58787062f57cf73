-- Inserts one event with the present time, and so at the newest end of the table.
--# table: events
--# rows: required
\set device random(1, 1000)
INSERT INTO events VALUES (now(), :device, 0);
