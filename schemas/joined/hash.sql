-- Items are partitioned by their id and looked up by their owner, which prunes nothing.
\if :partitioned
--# bounds: disjoint
CREATE TABLE items (id int NOT NULL, owner int NOT NULL) PARTITION BY HASH (id);
SELECT format('CREATE %s TABLE items_%s PARTITION OF items '
              'FOR VALUES WITH (MODULUS %s, REMAINDER %s)', :'unlogged', n, :parts, n)
FROM generate_series(0, :parts - 1) AS n \gexec
\else
CREATE :unlogged TABLE items (id int NOT NULL, owner int NOT NULL);
\endif
INSERT INTO items SELECT id, id FROM generate_series(1, :rows) AS id;
CREATE INDEX ON items (owner);

CREATE :unlogged TABLE owners (owner int PRIMARY KEY, region int NOT NULL);
INSERT INTO owners SELECT owner, owner % 10 FROM generate_series(1, :rows) AS owner;
