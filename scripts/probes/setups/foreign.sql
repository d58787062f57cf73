-- Ranges of 10 keys. The first is local, and the rest are foreign tables that lead back to this server.
CREATE EXTENSION postgres_fdw;
SELECT format('CREATE SERVER loopback FOREIGN DATA WRAPPER postgres_fdw OPTIONS (dbname %L%s)', current_database(),
              CASE WHEN current_setting('server_version_num')::int >= 140000
                   THEN ', async_capable ''on'', batch_size ''100''' END) \gexec
CREATE USER MAPPING FOR CURRENT_USER SERVER loopback;

CREATE TABLE t (a int, b int) PARTITION BY RANGE (a);
CREATE TABLE t_0 PARTITION OF t FOR VALUES FROM (0) TO (10);
INSERT INTO t_0 SELECT a, 0 FROM generate_series(0, 9) AS a;
SELECT format('CREATE TABLE stored_%s AS SELECT a, 0 AS b FROM generate_series(%s, %s) AS a',
              n, 10 * n, least(10 * n + 9, 39)),
       format('CREATE FOREIGN TABLE t_%s PARTITION OF t FOR VALUES FROM (%s) TO (%s) '
              'SERVER loopback OPTIONS (table_name ''stored_%1$s'')', n, 10 * n, 10 * n + 10)
FROM generate_series(1, :parts - 1) AS n \gexec

VACUUM (FREEZE, ANALYZE);
