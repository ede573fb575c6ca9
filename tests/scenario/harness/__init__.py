"""What the scenarios stand on. conftest.py is the guide."""

from .box import Box
from .packages import conda_program, npm_install, registry_is_reachable
from .stage import Stage
from .system import GUEST, is_alive, require, scaled, wait_for

__all__ = [
    "GUEST",
    "Box",
    "Stage",
    "conda_program",
    "is_alive",
    "npm_install",
    "registry_is_reachable",
    "require",
    "scaled",
    "wait_for",
]
