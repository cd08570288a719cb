"""Judging what people typed: by the study's words where that is safe, else by a grader."""

from annotator_app.core.grading.agreement import Agreement, agreement
from annotator_app.core.grading.rules import Words, judge
from annotator_app.core.grading.text import answer_key

__all__ = ["Agreement", "Words", "agreement", "answer_key", "judge"]
