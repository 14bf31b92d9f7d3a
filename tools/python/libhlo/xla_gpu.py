"""Has XLA compile a module for a GPU that is only described. It needs jaxlib's CUDA build, and no GPU."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import jax
from jax._src.lib import xla_client
from jax.experimental import topologies
from jaxlib import _hlo

# A GpuTargetConfigProto. XLA's source describes other GPUs in xla/backends/gpu/target_config/specs.
H100 = """
platform_name: "CUDA"
device_description_str: "NVIDIA H100"
dnn_version_info { major: 9 minor: 10 }
gpu_device_info {
  name: "NVIDIA H100"
  cuda_compute_capability { major: 9 feature_extension: ACCELERATED_FEATURES }
  driver_version: "13.0.0" runtime_version: "12.8.0" compile_time_toolkit_version: "12.8.0" dnn_version: "9.10.0"
  core_count: 132 fpus_per_core: 128 clock_rate_ghz: 1.98
  device_memory_size: 84942979072 memory_bandwidth: 3352320000000 l2_cache_size: 52428800
  threads_per_warp: 32 threads_per_block_limit: 1024 threads_per_core_limit: 2048
  thread_dim_limit_x: 1024 thread_dim_limit_y: 1024 thread_dim_limit_z: 64
  block_dim_limit_x: 2147483647 block_dim_limit_y: 65535 block_dim_limit_z: 65535
  registers_per_block_limit: 65536 registers_per_core_limit: 65536
  shared_memory_per_block: 49152 shared_memory_per_block_optin: 232448 shared_memory_per_core: 233472
}
"""

# What XLA says when a pass wants to ask a real device.
NEEDS_DEVICE = ("CUDA Runtime error", "cudaError", "StreamExecutor", "stream executor", "stream_exec")


def as_text(executable: Any) -> str:
    """The shardings of the results come first, as comments, since a partitioned module no longer has them."""
    printing = _hlo.HloPrintOptions()
    printing.print_large_constants, printing.print_metadata = True, False
    comments = [f"// {xla_client.HloSharding.from_proto(proto)}\n" for proto in executable.get_output_shardings() or []]
    return "".join(comments) + str(executable.hlo_modules()[0].to_string(printing))


class Compiler:
    def __init__(self, description: str) -> None:
        """Takes the path of a GPU's description, or "" for an H100."""
        # Without this, the plugin does not load where there is no driver.
        os.environ["JAX_SKIP_CUDA_CONSTRAINTS_CHECK"] = "1"
        jax.config.update("jax_platforms", "cpu")
        self.description = Path(description).read_text("utf-8") if description else H100
        self.known: dict[int, list[Any]] = {}
        try:
            self.devices(1)
        except NotImplementedError:
            raise RuntimeError("this Python lacks jaxlib's CUDA build") from None

    def devices(self, count: int) -> list[Any]:
        if count not in self.known:
            topology = topologies.get_topology_desc(
                "gpu", "cuda", target_config=self.description, topology=f"1x1x{count}"
            )
            self.known[count] = topology.devices
        return self.known[count]

    def compile(self, module: Any, devices: list[Any], options: Any) -> Any:
        return devices[0].client.compile(module, xla_client.DeviceList(tuple(devices)), options)

    def optimize(self, module: Any, devices: list[Any], options: Any) -> str:
        """The module after all passes, as HLO text. Raises NotImplementedError if compiling it needs a real device."""
        # XLA asks the device how much memory CUB's sort needs, so the second try does without that.
        for overrides in ([], [("xla_gpu_enable_cub_radix_sort", False)]):
            options.env_option_overrides = overrides
            try:
                executable = self.compile(module, devices, options)
            except jax.errors.JaxRuntimeError as error:
                if not any(words in str(error) for words in NEEDS_DEVICE):
                    raise
                reason = str(error)
                continue
            return as_text(executable)
        raise NotImplementedError(f"compiling it needs a real GPU: {reason}")
