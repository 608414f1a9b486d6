"""The schema, connections, and every difference between SQLite and PostgreSQL."""
