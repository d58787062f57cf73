-- Changes one of 100 accounts, reads its balance, and records the change.
--# table: accounts
--# key: aid
--# rows: required
--# count: SELECT count(*) FROM accounts_history
\set aid random(1, 100)
\set delta random(-5000, 5000)
BEGIN;
UPDATE accounts SET abalance = abalance + :delta WHERE aid = :aid;
SELECT abalance FROM accounts WHERE aid = :aid;
INSERT INTO accounts_history VALUES (:aid, :delta, CURRENT_TIMESTAMP);
COMMIT;
