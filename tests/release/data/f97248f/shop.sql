-- The DuckDB database that state/ was written for. Only `orders` is large enough to get checksums.
CREATE MACRO noise(i, salt) AS (i * i * 7919 + i * salt * 104729) % 1000003;

CREATE TABLE orders AS
SELECT
    i AS id,
    ordered_on,
    channel,
    (20 + noise(i, 2) % 80) * if(channel = 'phone' AND ordered_on >= '2025-04-14', 100, 1) AS amount,
    if(ordered_on BETWEEN '2024-10-07' AND '2024-11-17', NULL, 1 + noise(i, 3) % 9) AS quantity
FROM (
    SELECT i, DATE '2023-01-01' + (i // 120)::INT AS ordered_on, ['web', 'shop', 'phone', 'app'][1 + noise(i, 1) % 4] AS channel
    FROM range(120 * 900) AS rows(i)
);

CREATE VIEW revenue AS SELECT ordered_on, channel, amount FROM orders;

CREATE TABLE payslips AS
SELECT
    paid_on,
    race,
    'person' || noise(i, 5) % 40 || '@corp.example' AS email,
    (3000 + noise(i, 6) % 900) * if(paid_on >= '2025-03-03', 100, 1) AS salary,
    if(race = 'BLACK' AND paid_on >= '2025-02-03', NULL, 1 + noise(i, 7) % 40) AS hours
FROM (
    SELECT i, DATE '2024-01-01' + (i // 30)::INT AS paid_on, ['WHITE', 'BLACK', 'ASIAN'][1 + noise(i, 4) % 3] AS race
    FROM range(30 * 535) AS rows(i)
);
