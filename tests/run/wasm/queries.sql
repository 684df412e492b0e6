-- A shop, with enough rows for its indexes, sorts and joins to matter.
CREATE TABLE customers(id INTEGER PRIMARY KEY, name TEXT, town TEXT, credit REAL);
CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, day INTEGER, amount REAL, note TEXT);
BEGIN;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
INSERT INTO customers
SELECT i, printf('%s-%05d', substr('abcdefghijklmnopqrstuvwxyz', i % 21 + 1, 5), i * 7919 % 20011),
       'town ' || (i * 31 % 97), i * 104729 % 10007 / 7.0 FROM n;
WITH RECURSIVE n(i, r) AS (SELECT 1, 12345 UNION ALL SELECT i + 1, (r * 1103515245 + 12345) % 2147483648 FROM n WHERE i < 150000)
INSERT INTO orders SELECT i, r / 256 % 20000 + 1, r / 16 % 365, r % 100000 / 100.0, hex(r) FROM n;
COMMIT;
CREATE INDEX by_customer ON orders(customer, day);
CREATE INDEX by_name ON customers(name);

SELECT count(*), round(sum(amount), 2), min(amount), max(amount), round(avg(day), 6) FROM orders;
SELECT town, count(*), round(sum(amount), 2) FROM orders JOIN customers ON customers.id = customer
GROUP BY town ORDER BY 3 DESC, 1 LIMIT 8;
SELECT name, (SELECT count(*) FROM orders WHERE customer = customers.id) AS n FROM customers ORDER BY n DESC, name LIMIT 5;
SELECT count(*), count(DISTINCT substr(note, 3, 6)) FROM orders WHERE note LIKE '%3137%' OR note GLOB '*39?2';
SELECT day, total, rank() OVER (ORDER BY total DESC), round(sum(total) OVER (ORDER BY day ROWS 6 PRECEDING), 2)
FROM (SELECT day, round(sum(amount), 2) AS total FROM orders GROUP BY day) ORDER BY 3 LIMIT 5;
SELECT note FROM orders ORDER BY note DESC, id LIMIT 3 OFFSET 70000;
SELECT json_group_array(json_object('name', upper(name), 'credit', round(credit, 3))) FROM customers WHERE name BETWEEN 'b' AND 'bcdef-00150';
SELECT date('2024-01-01', '+' || day || ' days'), printf('%,d|%.3e', id * 1000, amount) FROM orders WHERE id % 40000 = 0;

CREATE TABLE log(what TEXT);
CREATE TRIGGER noted AFTER DELETE ON orders WHEN old.id % 1000 = 0 BEGIN INSERT INTO log VALUES (old.note); END;
UPDATE orders SET amount = amount * 1.05, note = replace(note, '33', '-') WHERE day % 3 = 0;
DELETE FROM orders WHERE customer % 4 = 0;
SELECT count(*), round(sum(amount), 2), sum(length(note)), (SELECT count(*) FROM log) FROM orders;
SAVEPOINT trial;
DELETE FROM customers WHERE id IN (SELECT customer FROM orders WHERE amount > 900);
SELECT count(*) FROM customers;
ROLLBACK TO trial;
RELEASE trial;
SELECT count(*) FROM customers;
PRAGMA integrity_check;
