-- Creates a row trigger on every partition, and disables and renames it.
--# setup: indexed
--# parts: 4 100
BEGIN;
CREATE TRIGGER new AFTER UPDATE ON t FOR EACH ROW EXECUTE FUNCTION pass();
ALTER TABLE t DISABLE TRIGGER new;
ALTER TRIGGER new ON t RENAME TO newer;
ROLLBACK;
