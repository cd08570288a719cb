"""Studies: searches for minimal videos, participants' visits, and grading."""
