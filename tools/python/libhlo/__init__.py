"""JAX on libhlo: run a script with JAX_PLATFORMS=hlo, save a function as files, or judge another device's result."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from libhlo.native import command_path, plugin_path

if TYPE_CHECKING:
    from libhlo.files import save
    from libhlo.testing import InconclusiveError, assert_right

__all__ = ["InconclusiveError", "assert_right", "command_path", "plugin_path", "save"]


def __getattr__(name: str) -> Any:
    """Imports JAX only for what needs it, so that the `hlo` command starts fast."""
    homes = {"InconclusiveError": "libhlo.testing", "assert_right": "libhlo.testing", "save": "libhlo.files"}
    if name not in homes:
        raise AttributeError(f"module 'libhlo' has no attribute '{name}'")
    return getattr(importlib.import_module(homes[name]), name)
