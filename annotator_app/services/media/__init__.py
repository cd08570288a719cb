"""Videos: their files, their frames and their trims."""
