-- The standard table with no partitions. Every scheme leaves the same room on a page, so that
-- updates stay on their page from the first one on.
CREATE :unlogged TABLE bench (id int NOT NULL, value int NOT NULL) WITH (fillfactor = 90);
