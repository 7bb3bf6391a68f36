asOf: '2025-06-16'
tables:
  DATED_SALES:
    yearColumn: SOLD_ON
