-- The empty tables of `pgbench -i`. When :partitioned, the caller sets :method and adds partitions.
-- From a scale of 20000, pgbench makes aid a bigint.
SELECT CASE WHEN :scale < 20000 THEN 'int' ELSE 'bigint' END AS aid_type \gset
CREATE :unlogged TABLE pgbench_history
    (tid int, bid int, aid :aid_type, delta int, mtime timestamp, filler char(22));
CREATE :unlogged TABLE pgbench_tellers (tid int NOT NULL, bid int, tbalance int, filler char(84))
    WITH (fillfactor = 100);
\if :partitioned
CREATE TABLE pgbench_accounts (aid :aid_type NOT NULL, bid int, abalance int, filler char(84))
    PARTITION BY :method (aid);
\else
CREATE :unlogged TABLE pgbench_accounts
    (aid :aid_type NOT NULL, bid int, abalance int, filler char(84)) WITH (fillfactor = 100);
\endif
CREATE :unlogged TABLE pgbench_branches (bid int NOT NULL, bbalance int, filler char(88))
    WITH (fillfactor = 100);
