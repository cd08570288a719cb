"""Where participants come from: a plain link, Prolific or MTurk, behind one interface."""
