"""Tests load real pretrained models from PRAXINO_MODELS, and never download one."""

import os
from unittest.mock import patch

import pytest

from annotator_app.core import pretrained

# For a test of the product as it is before any model has been downloaded.
without_models = patch.dict(os.environ, PRAXINO_MODELS=os.devnull)


def needs_model(name):
    if not pretrained.extra_installed():
        return pytest.mark.skip(reason="the models extra is missing: run script/install-models")
    return pytest.mark.skipif(
        not pretrained.is_downloaded(name), reason=f"{name} is missing: run praxino models"
    )
