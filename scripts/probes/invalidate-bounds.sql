-- Attaches and detaches from two clients, so that each must load the bounds again to read a row.
--# setup: indexed
--# clients: 2
--# protocol: simple
\set from 100000 + :client_id
\set to :from + 1
ALTER TABLE t ATTACH PARTITION spare_:client_id FOR VALUES FROM (:from) TO (:to);
SELECT c FROM t WHERE a = 0;
ALTER TABLE t DETACH PARTITION spare_:client_id;
