"""Backups. One is a zip that does not depend on the database or the store that it came from:

manifest.json       the schema's version, each table's columns, and each file's SHA-256
secret_key          which participants' identities are keyed by. The vault key is left out
tables/NAME.jsonl   a row on each line
files/NAME          the stored files, less those that are only caches
"""
