-- Plans an update of every partition, through two levels with other orders of columns.
--# setup: keys
--# protocol: simple
UPDATE levels SET c = 0 WHERE a + b = 0 RETURNING *;
