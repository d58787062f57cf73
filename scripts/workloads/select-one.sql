-- Reads one empty partition. The key is a parameter, so that a prepared statement's sixth
-- execution tries a generic plan, and locks every partition once.
--# table: ht
--# key: p
\set p 1
SELECT * FROM ht WHERE a = :p;
