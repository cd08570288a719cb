"""SQLite as a database for many threads."""
