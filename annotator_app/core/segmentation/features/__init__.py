"""Supervoxels and their histograms. Nothing here sees a label, so the results can be cached."""
