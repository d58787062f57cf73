-- The empty tables of `pgbench -i`, but for a partitioned pgbench_accounts. As there, aid is a bigint
-- from a scale of 20000.
SELECT format('CREATE %s TABLE pgbench_history '
              '(tid int, bid int, aid %s, delta int, mtime timestamp, filler char(22))',
              :'unlogged', aid_type),
       CASE WHEN :parts = 0 THEN
           format('CREATE %s TABLE pgbench_accounts '
                  '(aid %s NOT NULL, bid int, abalance int, filler char(84)) WITH (fillfactor = 100)',
                  :'unlogged', aid_type)
       END
FROM (SELECT CASE WHEN :scale < 20000 THEN 'int' ELSE 'bigint' END AS aid_type) AS chosen \gexec
CREATE :unlogged TABLE pgbench_tellers (tid int NOT NULL, bid int, tbalance int, filler char(84))
    WITH (fillfactor = 100);
CREATE :unlogged TABLE pgbench_branches (bid int NOT NULL, bbalance int, filler char(88))
    WITH (fillfactor = 100);
