"""Annotations: edits, history, review, and help with drawing."""
