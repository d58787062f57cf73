-- For each unit of :scale, a branch, 10 tellers and 100000 accounts. Only accounts have a filler.
-- OFFSET 0 hides the indexes, whose orderings take quadratic time to plan.
--# keys: SELECT min(aid) FROM (SELECT tableoid, aid FROM pgbench_accounts OFFSET 0) AS a GROUP BY tableoid ORDER BY 1
INSERT INTO pgbench_branches SELECT bid, 0 FROM generate_series(1, :scale) AS bid;
INSERT INTO pgbench_tellers SELECT tid, (tid + 9) / 10, 0 FROM generate_series(1, 10 * :scale) AS tid;
-- In the select list, the series is not first written to a temporary file.
INSERT INTO pgbench_accounts
SELECT aid, (aid + 99999) / 100000, 0, ''
FROM (SELECT generate_series(1, 100000::bigint * :scale) AS aid) AS accounts;

ALTER TABLE pgbench_branches ADD PRIMARY KEY (bid);
ALTER TABLE pgbench_tellers ADD PRIMARY KEY (tid);
ALTER TABLE pgbench_accounts ADD PRIMARY KEY (aid);
