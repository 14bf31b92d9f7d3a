"""JAX on the plugin, and the Python package, as they are installed. `.ci/run python` runs this.

Expected values come from NumPy, from exact arithmetic, or from XLA:CPU in the same process.
"""

from __future__ import annotations

import contextlib
import gzip
import io
import json
import os
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from unittest import mock

import jax
import jax.numpy as jnp
import libhlo
import ml_dtypes
import numpy as np
import optax
from jax.experimental import io_callback, serialize_executable
from jax.experimental.layout import Format, Layout
from jax.sharding import Mesh, NamedSharding
from jax.sharding import PartitionSpec as P

jax.config.update("jax_platforms", "hlo")
jax.config.update("jax_num_cpu_devices", 4)

X = np.arange(32, dtype=np.float32).reshape(8, 4)


def on_xla(fn: Callable[..., Any], *args: Any) -> Any:
    with jax.default_device(jax.devices("cpu")[0]):
        return jax.tree.map(np.asarray, fn(*args))


def run_script(text: str, **environment: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([sys.executable, "-c", text], env=os.environ | environment, capture_output=True, text=True)


def printed(action: Callable[[], Any]) -> list[str]:
    with contextlib.redirect_stdout(io.StringIO()) as output:
        jax.block_until_ready(action())
        jax.effects_barrier()
    return output.getvalue().splitlines()


class Case(unittest.TestCase):
    def assert_as_on_xla(self, fn: Callable[..., Any], *args: Any, tolerance: float = 0) -> None:
        got = fn(*args)
        for leaf, wanted in zip(jax.tree.leaves(got), jax.tree.leaves(on_xla(fn, *args)), strict=True):
            self.assertEqual({device.device_kind for device in leaf.devices()}, {"libhlo"})
            np.testing.assert_allclose(leaf, wanted, rtol=tolerance, atol=tolerance)


class OneDevice(Case):
    def test_the_module_is_the_one_that_xla_gets(self) -> None:
        def text() -> str:
            fn = jax.jit(lambda a, key: jnp.linalg.cholesky(a) + jax.random.normal(key, (4, 4)), donate_argnums=0)
            return str(fn.lower(jnp.eye(4), jax.random.key(0)).as_text())

        with jax.default_device(jax.devices("cpu")[0]):
            wanted = text()
        self.assertEqual(text(), wanted)
        self.assertIn("lapack_spotrf", wanted)

    def test_grad_vmap_and_random(self) -> None:
        self.assert_as_on_xla(jax.vmap(jax.grad(lambda x: jnp.tanh(x / 32).sum() ** 2)), X, tolerance=1e-5)
        self.assert_as_on_xla(lambda: jax.random.bits(jax.random.key(7), (5, 3)))
        self.assert_as_on_xla(lambda: jax.random.permutation(jax.random.key(1), 50))
        self.assert_as_on_xla(lambda: jax.random.normal(jax.random.key(2), (9,)), tolerance=1e-5)

    def test_linalg(self) -> None:
        a = np.random.default_rng(0).normal(size=(5, 5)).astype(np.float32)
        spd = a @ a.T + np.eye(5, dtype=np.float32)
        for name in ["inv", "det", "cholesky", "eigvalsh", "svdvals", "pinv"]:
            with self.subTest(name):
                np.testing.assert_allclose(getattr(jnp.linalg, name)(spd), getattr(np.linalg, name)(spd), 1e-4, 1e-5)
        np.testing.assert_allclose(jnp.matmul(*jnp.linalg.qr(a)), a, atol=1e-5)
        np.testing.assert_allclose(np.sort_complex(jnp.linalg.eigvals(a)), np.sort_complex(np.linalg.eigvals(a)), 1e-4)

    def test_an_optax_loop(self) -> None:
        optimizer = optax.adam(0.1)

        def step(w: Any, state: Any) -> Any:
            gradient = jax.grad(lambda w: jnp.mean((jnp.sin(X) @ w - jnp.sin(X) @ jnp.arange(4.0)) ** 2))(w)
            updates, state = optimizer.update(gradient, state)
            return optax.apply_updates(w, updates), state

        def train() -> Any:
            w, state = jnp.zeros(4), optimizer.init(jnp.zeros(4))
            for _ in range(20):
                w, state = jax.jit(step, donate_argnums=(0, 1))(w, state)
            return w

        self.assert_as_on_xla(train, tolerance=1e-3)

    def test_element_types_and_strides(self) -> None:
        names = ["bfloat16", "float8_e4m3fn", "float8_e5m2", "float4_e2m1fn", "int4", "uint4", "int2"]
        for dtype in [bool, np.int8, np.uint32, np.float16, np.complex64, *[getattr(ml_dtypes, n) for n in names]]:
            with self.subTest(dtype):
                host = (X % 3 - 1).astype(np.int8).astype(dtype).T[::-1, ::2]
                np.testing.assert_array_equal(np.asarray(jnp.flip(jax.device_put(host))), np.flip(host))

    def test_donation_reuses_memory_unless_the_host_sees_it(self) -> None:
        increment = jax.jit(lambda x: x + 1, donate_argnums=0)
        x = jnp.array(X) * 1
        address = x.unsafe_buffer_pointer()
        y = increment(x)
        self.assertTrue(x.is_deleted())
        self.assertEqual(y.unsafe_buffer_pointer(), address)
        seen = np.asarray(y)
        np.testing.assert_array_equal(increment(y), X + 2)
        np.testing.assert_array_equal(seen, X + 1)

    def test_layouts(self) -> None:
        columns = Format(Layout((1, 0)), jnp.zeros(()).sharding)
        x = jax.device_put(jnp.array(X), columns)
        self.assertEqual(x.format.layout.major_to_minor, (1, 0))
        np.testing.assert_array_equal(x, X)
        np.testing.assert_array_equal(x + 1, X + 1)
        np.testing.assert_array_equal(jax.jit(jnp.negative, donate_argnums=0, out_shardings=columns)(x), -X)

    def test_callbacks(self) -> None:
        def fn(x: Any) -> Any:
            jax.debug.print("first {}", x[0, 1], ordered=True)
            y = jax.pure_callback(lambda x: np.asarray(x).T * 2, jax.ShapeDtypeStruct((4, 8), x.dtype), x)
            io_callback(lambda y: print("then", y), None, y[1, 0], ordered=True)
            return y

        self.assertEqual(printed(lambda: jax.jit(fn)(X)), ["first 1.0", "then 2.0"])
        with contextlib.redirect_stdout(io.StringIO()):
            np.testing.assert_array_equal(jax.jit(fn)(X), X.T * 2)

    def test_a_callback_that_raises_is_an_error(self) -> None:
        with self.assertRaisesRegex(Exception, "ZeroDivisionError"), self.assertLogs("jax._src.callback"):
            jax.jit(lambda x: jax.pure_callback(lambda x: 1 // 0, x, x))(X)

    def test_an_unknown_custom_call_is_named(self) -> None:
        with self.assertRaisesRegex(jax.errors.JaxRuntimeError, "UNIMPLEMENTED.*no_such_kernel"):
            jax.ffi.ffi_call("no_such_kernel", jax.ShapeDtypeStruct(X.shape, X.dtype))(X)

    def test_serializing(self) -> None:
        one = jax.devices()[:1]
        ours = serialize_executable.serialize(jax.jit(lambda x: x * 3).lower(X).compile())
        np.testing.assert_array_equal(serialize_executable.deserialize_and_load(*ours, execution_devices=one)(X), X * 3)
        with jax.default_device(jax.devices("cpu")[0]):
            theirs = serialize_executable.serialize(jax.jit(lambda x: x * 3).lower(X).compile())
        with self.assertRaisesRegex(jax.errors.JaxRuntimeError, "jax.export"):
            serialize_executable.deserialize_and_load(*theirs, execution_devices=one)
        exported = jax.export.export(jax.jit(lambda x: x * 3))(X)
        np.testing.assert_array_equal(exported.call(X), X * 3)

    def test_threads(self) -> None:
        with ThreadPoolExecutor(8) as pool:
            sums = list(pool.map(lambda i: float(jax.jit(lambda x: (x + i).sum())(X)), range(32)))
        self.assertEqual(sums, [496 + 32 * i for i in range(32)])

    def test_a_profile_has_the_instructions(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            with jax.profiler.trace(folder):
                jax.jit(lambda x: jnp.tanh(x @ x.T))(X).block_until_ready()
            (space,) = Path(folder).rglob("*.xplane.pb")
            plane = jax.profiler.ProfileData.from_file(str(space)).find_plane_with_name("/device:CUSTOM:0")
            events = {event.name: dict(event.stats) for line in plane.lines for event in line.events}
            (trace,) = Path(folder).rglob("*.trace.json.gz")
            shown = {event.get("name") for event in json.loads(gzip.decompress(trace.read_bytes()))["traceEvents"]}
        self.assertEqual(events["stablehlo.dot_general"]["flops"], 2 * 8 * 8 * 4)
        self.assertIn("stablehlo.tanh", shown)


class FourDevices(Case):
    def setUp(self) -> None:
        self.mesh = Mesh(np.array(jax.devices())[[2, 0, 3, 1]].reshape(2, 2), ("a", "b"))

    def test_shard_map(self) -> None:
        fn = jax.shard_map(lambda x: jax.lax.psum(x, "b"), mesh=self.mesh, in_specs=P("a", "b"), out_specs=P("a"))
        y = jax.jit(fn)(X)
        np.testing.assert_array_equal(y, X[:, :2] + X[:, 2:])
        self.assertIn("all-reduce(", jax.jit(fn).lower(X).compile().as_text())
        self.assertTrue(y.sharding.is_equivalent_to(NamedSharding(self.mesh, P("a")), 2))
        np.testing.assert_array_equal(jax.grad(lambda x: (fn(x) ** 2).sum())(X), np.tile(2 * np.asarray(y), 2))

    def test_sharded_arguments_and_results(self) -> None:
        for shardy in [True, False]:
            self.addCleanup(jax.config.update, "jax_use_shardy_partitioner", True)
            jax.config.update("jax_use_shardy_partitioner", shardy)
            for before, after in [(P("b"), P(None, "a")), (P(("b", "a")), P("a", "b")), (P(None, ("a", "b")), P())]:
                x = jax.device_put(X, NamedSharding(self.mesh, before))
                y = jax.jit(lambda x: x[::-1] + 1, out_shardings=NamedSharding(self.mesh, after))(x)
                for shard in y.addressable_shards:
                    np.testing.assert_array_equal(shard.data, (X[::-1] + 1)[shard.index])
                self.assertTrue((x * 2).sharding.is_equivalent_to(x.sharding, 2))

    def test_open_results_are_sharded_as_by_xla(self) -> None:
        def shard_shapes(devices: Any) -> list[Any]:
            mesh = Mesh(np.array(devices).reshape(2, 2), ("a", "b"))
            x = jax.device_put(X, NamedSharding(mesh, P("a", "b")))
            results = jax.jit(lambda x: (x.T, x @ x.T, x.sum(0), jnp.sin(x)[None], x.reshape(2, 4, 4)))(x)
            return [y.addressable_shards[0].data.shape for y in results]

        self.assertEqual(shard_shapes(jax.devices()), shard_shapes(jax.devices("cpu")))

    def test_unreduced_arrays(self) -> None:
        with jax.set_mesh(jax.make_mesh((2, 2), ("a", "b"), axis_types=(jax.sharding.AxisType.Explicit,) * 2)):
            x, terms = jax.device_put(X, P("a", "b")), P("a", None, unreduced={"b"})
            product = jax.jit(lambda x, w: jnp.einsum("ij,jk->ik", x, w, out_sharding=terms))
            w = jax.device_put(X[:4], P("b"))
            y = product(x, w)
            np.testing.assert_array_equal(jax.reshard(y, P()), X @ X[:4])
            self.assertIn("dot(", product.lower(x, w).compile().as_text())
            halves = jax.shard_map(lambda x: jax.lax.pcast(x, "b", to="unreduced"), out_specs=terms)
            total = jax.shard_map(lambda y: jax.lax.psum(y, "b"), out_specs=P("a"))
            np.testing.assert_array_equal(jax.jit(total)(jax.jit(halves)(x)), X[:, :2] + X[:, 2:])

    def test_callbacks_see_each_tile_though_nothing_is_returned(self) -> None:
        x = jax.device_put(X, NamedSharding(self.mesh, P("a", "b")))
        corners = ["0.0", "16.0", "18.0", "2.0"]
        partitioned = jax.jit(lambda x: jax.debug.callback(lambda t: print(t[0, 0]), x, partitioned=True))
        self.assertEqual(sorted(printed(lambda: partitioned(x))), corners)
        mapped = jax.shard_map(
            lambda t: jax.debug.print("{}", t[0, 0]), mesh=self.mesh, in_specs=P("a", "b"), out_specs=None
        )
        self.assertEqual(sorted(printed(lambda: jax.jit(mapped)(x))), corners)

    def test_pmap(self) -> None:
        y = jax.pmap(lambda x: x - jax.lax.pmean(x, "i") + jax.lax.axis_index("i"), "i")(X[:4])
        np.testing.assert_array_equal(y, X[:4] - X[:4].mean(0) + np.arange(4)[:, None])

    def test_a_callback_runs_once_outside_a_map_and_on_each_device_inside(self) -> None:
        def inside(x: Any) -> Any:
            jax.debug.print("{}", x[0, 0])
            return x

        def fn(x: Any) -> Any:
            x = io_callback(lambda x: print("once") or x + 1, x, x)
            return jax.shard_map(inside, mesh=self.mesh, in_specs=P("a", "b"), out_specs=P("a", "b"))(x)

        x = jax.device_put(X, NamedSharding(self.mesh, P()))
        self.assertEqual(sorted(printed(lambda: jax.jit(fn)(x))), ["1.0", "17.0", "19.0", "3.0", "once"])

    def test_moving_between_devices_memories_and_backends(self) -> None:
        x = jax.device_put(X, jax.devices()[3]) + 1
        self.assertEqual(x.devices(), {jax.devices()[3]})
        pinned = jax.device_put(x, x.sharding.with_memory_kind("pinned_host"))
        self.assertEqual(pinned.sharding.memory_kind, "pinned_host")
        there = jax.device_put(x, jax.devices("cpu")[0]) + 1
        np.testing.assert_array_equal(jax.device_put(there, jax.devices()[1]) + 1, X + 3)


class Package(unittest.TestCase):
    def test_the_variable_alone_chooses_the_backend(self) -> None:
        script = (
            "import jax; print(jax.devices(), jax.numpy.arange(4).sum(), jax.devices('hlo')[0].client.platform_version)"
        )
        chosen = run_script(script, JAX_PLATFORMS="hlo", HLO_DEVICES="2", HLO_KERNELS="tile")
        self.assertRegex(chosen.stdout, r"^\[HloDevice\(id=0\), HloDevice\(id=1\)\] 6 (?s:.*)tile kernels")
        unchosen = run_script(script, JAX_PLATFORMS="")
        self.assertRegex(unchosen.stdout, r"^\[CpuDevice\(id=0\)\] 6")
        self.assertEqual(chosen.stderr + unchosen.stderr, "")

    def test_ctrl_c_ends_a_run_unless_the_script_handles_it(self) -> None:
        script = """if True:
            import os, signal, threading, jax
            count = jax.jit(lambda limit: jax.lax.while_loop(lambda i: i != limit, lambda i: i + 2, 0))
            count(2)
            signal.signal(signal.SIGINT, signal.default_int_handler)
            def press():
                threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                press()
                count(1)
            except KeyboardInterrupt:
                print("interrupted", count(4))
            heard = []
            signal.signal(signal.SIGINT, lambda *_: heard.append(True))
            press()
            while not heard:
                total = count(200000)
            print(total)"""
        self.assertEqual(run_script(script, JAX_PLATFORMS="hlo").stdout, "interrupted 4\n200000\n")

    def test_the_persistent_cache(self) -> None:
        script = """if True:
            import jax, numpy
            jax.monitoring.register_event_listener(lambda name, **_: name.endswith("cache_hits") and print("hit"))
            print(jax.jit(lambda x: x @ x)(numpy.arange(4.0)))"""
        with tempfile.TemporaryDirectory() as folder:
            cache = {"JAX_COMPILATION_CACHE_DIR": folder, "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0"}
            runs = [run_script(script, JAX_PLATFORMS=platform, **cache) for platform in ["cpu", "hlo", "hlo"]]
        self.assertEqual([run.stdout + run.stderr for run in runs], ["14.0\n", "14.0\n", "hit\n14.0\n"])

    def test_saved_files_run_in_the_command(self) -> None:
        def fn(tree: Any, unused: Any, key: Any, scale: Any) -> Any:
            return tree["w"].astype(jnp.float32) * scale + tree["b"], jax.random.key_data(key)

        tree = {"w": X.astype(jnp.bfloat16), "b": 1}
        with tempfile.TemporaryDirectory() as folder:
            files = libhlo.save(Path(folder, "case"), fn, tree, X, jax.random.key(5), scale=2.0)
            command = Path(sys.executable).with_name("hlo")
            subprocess.run([command, "diff", *files, "--backend", "jax"], check=True, stdout=subprocess.DEVNULL)
            subprocess.run([command, "run", *files, "-o", f"{folder}/y.npz"], check=True)
            with np.load(f"{folder}/y.npz") as results:
                np.testing.assert_array_equal(results["arr_0"], X * 2 + 1)
                np.testing.assert_array_equal(results["arr_1"], [0, 5])

    def test_a_failure_to_save_names_the_file_and_changes_nothing(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            with self.assertRaisesRegex(FileNotFoundError, "absent/case.mlir'"):
                libhlo.save(Path(folder, "absent", "case"), jnp.sin, X)
            for name in ["case.mlir", "case.npz"]:
                Path(folder, name).mkdir()
                with self.assertRaisesRegex(IsADirectoryError, f"/{name}'"):
                    libhlo.save(Path(folder, "case"), jnp.sin, X)
                self.assertEqual(os.listdir(folder), [name])
                Path(folder, name).rmdir()

    def test_assert_right_takes_the_gradient_of_an_integer(self) -> None:
        nothing, two = libhlo.assert_right(jax.grad(lambda i, x: i * x, (0, 1), allow_int=True), 2, 3.0)
        self.assertEqual(two, 2)
        self.assertEqual(libhlo.assert_right(lambda _, x: -x, nothing, two), -2)

    def test_assert_right_copes_with_prints(self) -> None:
        def noisy(x: jax.Array) -> jax.Array:
            jax.debug.print("first {}", x[0, 0])
            jax.debug.print("then {}", x[0, 1], ordered=True)
            return jax.lax.fori_loop(0, 2, lambda i, y: (jax.debug.print("step {}", i), jnp.sin(y))[1], x)

        with jax.default_device(jax.devices("cpu")[0]):
            np.testing.assert_allclose(libhlo.assert_right(noisy, X), np.sin(np.sin(X)), rtol=1e-5)

    def test_assert_right_raises_without_power(self) -> None:
        with (
            jax.default_device(jax.devices("cpu")[0]),
            tempfile.TemporaryDirectory() as folder,
            mock.patch.object(tempfile, "tempdir", folder),
            self.assertRaisesRegex(libhlo.InconclusiveError, "almost any values.*hlo diff"),
        ):
            libhlo.assert_right(lambda x: jax.lax.fori_loop(0, 99, lambda _, y: 3.9 * y * (1 - y), x), jnp.float32(0.3))

    def test_assert_right(self) -> None:
        with jax.default_device(jax.devices("cpu")[0]):
            np.testing.assert_array_equal(libhlo.assert_right(lambda x: {"y": x @ x.T}, X)["y"], X @ X.T)
            libhlo.assert_right(lambda x: jax.nn.softmax(jnp.sin(x)), X)
            libhlo.assert_right(lambda: jnp.arange(3))
        with (
            tempfile.TemporaryDirectory() as folder,
            mock.patch.object(tempfile, "tempdir", folder),
            mock.patch.object(jax.stages.Compiled, "__call__", lambda _, x: jnp.sin(x) * 1.001),
            self.assertRaisesRegex(AssertionError, "(?s)WRONG.*hlo judge"),
        ):
            libhlo.assert_right(jnp.sin, X)


if __name__ == "__main__":
    unittest.main()
