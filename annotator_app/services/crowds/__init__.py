"""Crowds: recruiting and paying them, and their annotation batches."""
