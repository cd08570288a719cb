"""Models and people, scored against a reference by the same metrics on the same frames."""
