"""The A2D release: videoset.csv, clips of height 320, and a MATLAB file for each labelled frame."""
