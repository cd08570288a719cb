"""Paid crowds over REST: accounts, campaigns, money and annotation batches."""
