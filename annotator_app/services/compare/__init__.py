"""Models: the baselines, runs on minimal videos, and comparisons with people."""
