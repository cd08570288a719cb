"""Plain Python on arrays and dataclasses. Nothing here imports Django."""
