PRAGMA foreign_keys = ON;

CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL, email TEXT NOT NULL UNIQUE COLLATE NOCASE);
CREATE TABLE products (sku TEXT PRIMARY KEY, name TEXT NOT NULL, price_cents INTEGER NOT NULL);
-- Ids rise with created_at, so an id serves as the paging cursor.
CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    customer_id INTEGER NOT NULL REFERENCES customers,
    status TEXT NOT NULL,
    total_cents INTEGER NOT NULL,
    created_at TEXT NOT NULL
);
CREATE TABLE shipments (
    id INTEGER PRIMARY KEY,
    order_id INTEGER NOT NULL REFERENCES orders,
    carrier TEXT NOT NULL,
    tracking_code TEXT NOT NULL,
    location TEXT NOT NULL,
    expected_on TEXT
);
-- AUTOINCREMENT never reuses an id, so a repeated delete cannot hit a newer ticket.
CREATE TABLE tickets (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    customer_id INTEGER NOT NULL REFERENCES customers,
    order_id INTEGER REFERENCES orders,
    title TEXT NOT NULL,
    body TEXT NOT NULL,
    priority TEXT NOT NULL
);
CREATE TABLE baskets (id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL REFERENCES customers);
CREATE TABLE basket_items (
    basket_id INTEGER NOT NULL REFERENCES baskets,
    sku TEXT NOT NULL REFERENCES products,
    quantity INTEGER NOT NULL,
    PRIMARY KEY (basket_id, sku)
);

INSERT INTO customers VALUES
    (1, 'Ana Ribeiro', 'ana@example.com'),
    (2, 'Ben Okafor', 'ben@example.com'),
    (3, 'Chloe Martin', 'chloe@example.com');

INSERT INTO products VALUES
    ('TEA-GREEN', 'Green tea', 650),
    ('TEA-BLACK', 'Black tea', 550),
    ('KETTLE', 'Steel kettle', 3900),
    ('MUG', 'Stoneware mug', 1200);

-- Ana has ordered every week, which takes three pages to list.
WITH RECURSIVE weeks(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM weeks WHERE n < 44)
INSERT INTO orders
SELECT 1000 + n, 1, iif(n % 10 = 0, 'cancelled', 'delivered'), 650 * (1 + n % 4),
       strftime('%Y-%m-%dT09:30:00Z', '2026-01-01', (7 * n) || ' days')
FROM weeks;

INSERT INTO orders VALUES
    (1045, 1, 'shipped', 5100, '2026-11-16T18:05:00Z'),
    (1046, 2, 'pending', 1200, '2026-11-17T08:12:00Z'),
    (1047, 2, 'pending', 3900, '2026-11-17T08:40:00Z');

INSERT INTO shipments (order_id, carrier, tracking_code, location, expected_on)
SELECT id, 'Swift Post', 'SP-' || id, 'Front door', NULL FROM orders WHERE status = 'delivered';

INSERT INTO shipments (order_id, carrier, tracking_code, location, expected_on) VALUES
    (1045, 'Swift Post', 'SP-1045', 'Porto sorting centre', '2026-11-19'),
    (1045, 'Heavy Haul', 'HH-1045', 'Madrid depot', '2026-11-21');
