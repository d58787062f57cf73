-- Plans and runs an update of a local and a foreign partition, which cannot be sent on whole.
--# setup: foreign
--# since: 14
--# protocol: simple
BEGIN;
UPDATE t SET b = length(current_user) * 0 WHERE a IN (1, 11);
ROLLBACK;
