CREATE TABLE bench (id int NOT NULL, value int NOT NULL) PARTITION BY HASH (id);
SELECT format('CREATE %s TABLE bench_%s PARTITION OF bench '
              'FOR VALUES WITH (MODULUS %s, REMAINDER %s) WITH (fillfactor = 90)',
              'UNLOGGED', n, 1000, n)
FROM generate_series(0, 1000 - 1) AS n \gexec
INSERT INTO bench SELECT id, 0 FROM generate_series(1, 100000) AS id;
CREATE INDEX ON bench (id);

VACUUM (FREEZE, ANALYZE);
