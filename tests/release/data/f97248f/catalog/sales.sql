SELECT
    i AS id,
    sold_on,
    channel,
    (20 + (i * i * 7919 + i * 209458) % 1000003 % 80) * if(channel = 'phone' AND sold_on >= '2025-04-14', 100, 1) AS amount,
    if(sold_on >= '2025-05-05', NULL, 1 + (i * i * 7919 + i * 314187) % 1000003 % 9) AS quantity
FROM (
    SELECT
        i,
        DATE '2022-01-01' + (i // 85)::INT AS sold_on,
        ['web', 'shop', 'phone', 'app'][1 + (i * i * 7919 + i * 104729) % 1000003 % 4] AS channel
    FROM range(85 * 1265) AS rows(i)
)
