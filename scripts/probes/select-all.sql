-- Scans every partition with a cached plan, forwards and then backwards through a cursor.
--# setup: strategies
BEGIN;
DECLARE c SCROLL CURSOR FOR SELECT * FROM by_range;
MOVE FORWARD ALL IN c;
MOVE BACKWARD ALL IN c;
COMMIT;
