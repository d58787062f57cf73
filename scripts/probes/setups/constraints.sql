-- Foreign keys, triggers and a policy. Each table has :parts ranges of 100 keys.
SELECT current_setting('server_version_num')::int >= 120000 AS since_12,
       current_setting('server_version_num')::int >= 130000 AS since_13 \gset

CREATE TABLE customers (id int PRIMARY KEY);
CREATE TABLE orders (id int PRIMARY KEY, customer int REFERENCES customers) PARTITION BY RANGE (id);
CREATE TABLE items (order_id int, amount int) PARTITION BY RANGE (order_id);
CREATE INDEX ON items (order_id);
CREATE TABLE watched (id int, amount int) PARTITION BY RANGE (id);
CREATE TABLE plain (id int, customer int REFERENCES customers);
-- Before there are partitions, since checking each against all the others would take a minute.
\if :since_12
ALTER TABLE items ADD CONSTRAINT of_order FOREIGN KEY (order_id) REFERENCES orders
    ON UPDATE CASCADE ON DELETE CASCADE;
CREATE TABLE notes (order_id int REFERENCES orders);
ALTER TABLE watched ADD twice int GENERATED ALWAYS AS (2 * amount) STORED;
\endif
SELECT format('CREATE TABLE %s_%s PARTITION OF %1$s FOR VALUES FROM (%3$s) TO (%4$s)',
              name, n, 100 * n, 100 * n + 100)
FROM unnest(ARRAY['items', 'orders', 'watched']) AS name, generate_series(0, :parts - 1) AS n
ORDER BY name, n \gexec

-- Up to 100 keys, spread over the ranges. Those have rows, and so do 10 in the first range.
CREATE TABLE picks AS SELECT DISTINCT 10 * (n * :parts / 10) AS id FROM generate_series(0, 99) AS n ORDER BY 1;
INSERT INTO customers SELECT generate_series(0, 9);
INSERT INTO orders SELECT id, id / 10 % 10 FROM (TABLE picks UNION SELECT generate_series(0, 90, 10)) AS keys ORDER BY 1;
INSERT INTO items SELECT id, 1 FROM orders;
INSERT INTO watched SELECT id, 1 FROM orders;

CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
CREATE TRIGGER after_row AFTER INSERT OR UPDATE OR DELETE ON watched
    FOR EACH ROW EXECUTE FUNCTION pass();
CREATE TRIGGER after_insert AFTER INSERT ON watched REFERENCING NEW TABLE AS new_rows
    FOR EACH STATEMENT EXECUTE FUNCTION pass();
CREATE TRIGGER after_update AFTER UPDATE ON watched REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows
    FOR EACH STATEMENT EXECUTE FUNCTION pass();
CREATE TRIGGER after_row AFTER INSERT ON plain FOR EACH ROW EXECUTE FUNCTION pass();
\if :since_13
CREATE TRIGGER before_row BEFORE INSERT OR UPDATE ON watched FOR EACH ROW EXECUTE FUNCTION pass();
\endif

-- The policy binds any role but the owner, and every server has pg_monitor.
ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON orders USING (customer < 5);
GRANT ALL ON orders, picks TO pg_monitor;

CREATE TABLE spare_orders (id int PRIMARY KEY, customer int REFERENCES customers);
CREATE TABLE spare_items (order_id int, amount int);
CREATE INDEX ON spare_items (order_id);
CREATE TABLE spare_watched (LIKE watched INCLUDING ALL);

VACUUM (FREEZE, ANALYZE);
