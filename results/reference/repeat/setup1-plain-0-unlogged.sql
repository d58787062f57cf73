CREATE UNLOGGED TABLE bench (id int NOT NULL, value int NOT NULL) WITH (fillfactor = 90);
INSERT INTO bench SELECT id, 0 FROM generate_series(1, 100000) AS id;
CREATE INDEX ON bench (id);

VACUUM (FREEZE, ANALYZE);
