-- Deletes one row by its key. It rolls back, or a faster build would sooner run out of rows.
--# key: id
--# rows: required
\set id random(1, :rows)
BEGIN;
DELETE FROM bench WHERE id = :id;
ROLLBACK;
