"""Tables and their constraints, one module per subject.

A model that belongs to a project names the way there in `PROJECT`, which access checks follow.
"""

import sys

from annotator_app.discovery import modules_of

modules_of(sys.modules[__name__])
