"""Generated clips for the demo project: drawn figures in a drawn park, with exact outlines."""
