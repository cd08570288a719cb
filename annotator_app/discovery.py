"""Find a package's modules, so that a new subject needs no entry in a list."""

from importlib import import_module
from pkgutil import walk_packages
from types import ModuleType
from typing import Any


def modules_of(package: Any) -> list[ModuleType]:
    found = walk_packages(package.__path__, f"{package.__name__}.")
    return [import_module(module.name) for module in found]
