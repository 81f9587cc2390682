# How the server reads the system of record. Here that is a file; in production it is an API or a database.
capabilities:
  order_status: { method: fixture, file: orders.json }
