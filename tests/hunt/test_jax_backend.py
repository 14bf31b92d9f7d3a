"""The command's `jax` backend, and the scripts of its findings, with a real JAX. `.ci/run python` runs this.

It needs the Python package, whose plugin stands in for a backend that has been mended.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from libhlo.native import command_path

FAULTS = Path(__file__).resolve().parents[2] / "examples" / "xla_faults"

SHARD_MAP = """
module attributes {mhlo.num_partitions = COUNT : i32} {
  sdy.mesh @mesh = <["x"=COUNT]>
  func.func @main(%x: tensor<2048xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<2048xi32> {
    %y = sdy.manual_computation(%x) in_shardings=[<@mesh, [{"x"}]>] out_shardings=[<@mesh, [{"x"}]>]
        manual_axes={"x"} (%tile: tensor<TILExi32>) {
      %reversed = stablehlo.reverse %tile, dims = [0] : tensor<TILExi32>
      sdy.return %reversed : tensor<TILExi32>
    } : (tensor<2048xi32>) -> tensor<2048xi32>
    return %y : tensor<2048xi32>
  }
}
"""

BOUNDED = """
func.func @main(%x: tensor<4xf32>, %n: tensor<i32>) -> tensor<?xf32, #stablehlo.bounds<4>> {
  %y = stablehlo.set_dimension_size %x, %n, dim = 0
      : (tensor<4xf32>, tensor<i32>) -> tensor<?xf32, #stablehlo.bounds<4>>
  return %y : tensor<?xf32, #stablehlo.bounds<4>>
}
"""

CALLBACK = """
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  stablehlo.custom_call @xla_ffi_python_cpu_callback(%x)
      {has_side_effect = true, backend_config = {index = 0 : ui64}, api_version = 4 : i32} : (tensor<f32>) -> ()
  return %x : tensor<f32>
}
"""

BY_COLUMNS = """
HloModule columns, entry_computation_layout={(f32[2,3]{0,1})->f32[2,3]{0,1}}
ENTRY main {
  x = f32[2,3]{0,1} parameter(0)
  ROOT y = f32[2,3]{0,1} negate(x)
}
"""


def shard_map(devices: int) -> str:
    return SHARD_MAP.replace("COUNT", str(devices)).replace("TILE", str(2048 // devices))


class Backend(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def expect(self, status: int, words: str, *command: str | Path, platform: str = "cpu") -> None:
        environment = os.environ | {"JAX_PLATFORMS": platform, "HLO_PYTHON": sys.executable}
        run = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)
        self.assertEqual(run.returncode, status, run.stdout + run.stderr)
        self.assertIn(words, run.stdout + run.stderr)

    def expect_diff(self, status: int, words: str, module: str, *inputs: str) -> None:
        (self.folder / "module").write_text(module)
        self.expect(status, words, command_path(), "diff", "module", *inputs, "--backend", "jax")

    def test_a_shard_map_gets_its_devices(self) -> None:
        self.expect_diff(0, "right", shard_map(4), "--random", "1")

    def test_too_few_devices_are_no_fault_and_no_pass(self) -> None:
        self.expect_diff(3, "needs 2048 devices", shard_map(2048), "--random", "1")

    def test_a_callback_into_python_is_no_crash(self) -> None:
        self.expect_diff(3, "calls back into", CALLBACK, "1")

    def test_a_bounded_result_has_its_real_size(self) -> None:
        self.expect_diff(0, "f32[3]", BOUNDED, "[1,2,3,4]", "3")

    def test_hlo_text_keeps_its_layouts(self) -> None:
        self.expect_diff(0, "right", BY_COLUMNS, "[[1,2,3],[4,5,6]]")

    def test_a_script_fails_while_the_fault_is_there(self) -> None:
        case = [FAULTS / "update_s8_start.mlir", FAULTS / "update_s8_start.inputs.npz"]
        self.expect(0, "", command_path(), "reduce", *case, "--backend", "jax", "--max-runs", "2", "-o", "small.mlir")
        self.expect(1, ", expected ", sys.executable, "small.repro.py")
        self.expect(0, "the fault is gone", sys.executable, "small.repro.py", platform="hlo")


if __name__ == "__main__":
    unittest.main()
