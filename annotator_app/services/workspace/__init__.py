"""Accounts, projects, their teams and taxonomies, and the bin."""
