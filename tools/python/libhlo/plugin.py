"""Registers the plugin as JAX's backend `hlo`. JAX calls `initialize` when it first looks for devices."""

from __future__ import annotations

import ctypes
import functools
import os
import re
import signal
from typing import Any

import jax
from jax._src import xla_bridge

from libhlo import callbacks
from libhlo.native import plugin_path

NAME = "hlo"


def cpu_device_count() -> int | None:
    """How many devices the script has asked XLA:CPU for, if it has."""
    if jax.config.jax_num_cpu_devices > 0:
        return int(jax.config.jax_num_cpu_devices)
    counts = re.findall(r"--xla_force_host_platform_device_count=(\d+)", os.environ.get("XLA_FLAGS", ""))
    return int(counts[-1]) if counts else None


def handles_interrupts() -> bool:
    """Whether the script has a handler of its own for Ctrl-C, and so may want its run to go on."""
    return signal.getsignal(signal.SIGINT) is not signal.default_int_handler


INTERRUPT_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int)(handles_interrupts)


def options() -> dict[str, str | int]:
    # JAX chooses lowering rules, donation, callbacks and the compilation cache by a client's platform name. Under this
    # one it does for libhlo exactly what it does for XLA:CPU.
    chosen: dict[str, str | int] = {"platform_name": "cpu", "custom_call": callbacks.ADDRESS}
    chosen["handles_interrupts"] = ctypes.cast(INTERRUPT_ENTRY, ctypes.c_void_p).value or 0
    if not os.environ.get("HLO_DEVICES") and (count := cpu_device_count()):
        chosen["num_devices"] = count
    return chosen


def make_client() -> Any:
    client = xla_bridge.make_pjrt_c_api_client(NAME, options=options)
    # JAX puts the arguments of a Python callback on the backend `cpu`, which it starts only if JAX_PLATFORMS names it.
    platforms = jax.config.jax_platforms
    if platforms and "cpu" not in platforms.split(","):
        xla_bridge._backends["cpu"] = xla_bridge._init_backend("cpu")
    return client


@functools.cache
def initialize() -> None:
    """A script that uses the package without installing it calls this itself, before it uses a device."""
    c_api = xla_bridge.register_plugin(NAME, library_path=str(plugin_path()))
    # Again, since only this way avoids a warning in every program, even one that does not use the plugin. The priority
    # is below XLA:CPU's, so the backend is the default only when JAX_PLATFORMS makes it so.
    xla_bridge.register_backend_factory(NAME, make_client, priority=-100, fail_quietly=True, c_api=c_api)
