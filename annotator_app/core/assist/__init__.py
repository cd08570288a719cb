"""What saves an annotator clicks: tracking, snapping, and outlines from a box or a click."""
