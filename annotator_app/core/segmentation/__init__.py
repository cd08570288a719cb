"""The actor-action models of Xu, Xiong and Corso, from frames to labels and scores.

Importing this package loads NumPy only. See docs/baselines.md for a map of its modules.
"""

from annotator_app.core.segmentation.solver.expansion import alpha_expansion, energy

__all__ = ["alpha_expansion", "energy"]
