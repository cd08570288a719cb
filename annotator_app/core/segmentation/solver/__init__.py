"""Graph cuts: a max-flow, and the expansion moves that are built on it."""
