accepted:
- id: 3197eb1c11c7
  table: orders
  seen: 1.0
  throughYear: 2024
  rows: 5040
  columnCount: 1
  note: The scanner was down.
- id: 95cdc25306cc
  note: Pay is in cents now.
