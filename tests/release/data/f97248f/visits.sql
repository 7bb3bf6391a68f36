-- The rows of visits.csv, which file-state/ was written for.
SELECT
    DATE '2022-07-01' + (i // 10)::INT AS visited_on,
    if(i // 10 BETWEEN 900 AND 930, NULL, 1 + i * 7 % 20) AS pages
FROM range(10 * 1080) AS rows(i)
