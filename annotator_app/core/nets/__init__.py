"""Section 3 of Ben-Yosef, Kreiman and Ullman: models on minimal videos, beside people.

`catalogue`, `classes`, `clips` and `findings` are light. The models' own modules load torch or
scikit-learn, and are imported only by a worker.
"""
