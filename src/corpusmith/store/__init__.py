"""All the SQL. Each module holds the queries of one subject, as functions of a Transaction."""
