"""Writes the binary fixtures, from the .mlir files here and the functions below. Needs JAX and flatbuffers."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
from jax.interpreters.mlir import make_ir_context
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo

HERE = Path(__file__).parent


def plain_bytecode(version: int) -> Callable[[Any], bytes]:
    def write(module: Any) -> bytes:
        out = io.BytesIO()
        module.operation.write_bytecode(out, desired_version=version)
        return out.getvalue()

    return write


def portable_artifact(version: str) -> Callable[[Any], bytes]:
    return lambda module: bytes(stablehlo.serialize_portable_artifact(module, version, True))


def write_bytecode(name: str, suffix: str, write: Callable[[Any], bytes]) -> None:
    with make_ir_context() as context:
        context.allow_unregistered_dialects = True
        module = ir.Module.parse((HERE / f"{name}.mlir").read_text())
        (HERE / f"{name}.{suffix}.mlirbc").write_bytes(write(module))


def write_exports() -> None:
    def shifted(ignored: jax.Array, x: jax.Array, key: jax.Array) -> jax.Array:
        return x + 1

    # Locations would name this machine's paths.
    jax.config.update("jax_traceback_in_locations_limit", 0)
    vector = jax.ShapeDtypeStruct((3,), jnp.float32)
    ignored = jax.ShapeDtypeStruct((12, 2), jnp.int8)
    export = jax.export.export(jax.jit(shifted, donate_argnums=1), platforms=["tpu", "cpu"])
    (HERE / "wrapped.jaxexport").write_bytes(export(ignored, vector, jax.random.key(0)).serialize())
    polymorphic = jax.ShapeDtypeStruct(jax.export.symbolic_shape("n, 2"), jnp.float32)
    (HERE / "direct.jaxexport").write_bytes(jax.export.export(jax.jit(jax.lax.neg))(polymorphic).serialize())


def main() -> None:
    for version in ("0.9.0", "0.14.0", "1.0.0"):
        write_bytecode("classic", version, portable_artifact(version))
    write_bytecode("modern", "1.16.0", portable_artifact("1.16.0"))
    write_bytecode("classic", "plain3", plain_bytecode(3))
    for name in ("classic", "modern", "extras"):
        write_bytecode(name, "plain6", plain_bytecode(6))
    # Only this entry point knows the quant dialect.
    quantized = stablehlo.serialize_portable_artifact_str((HERE / "quantized.mlir").read_text(), "1.0.0")
    (HERE / "quantized.1.0.0.mlirbc").write_bytes(quantized)
    write_exports()


if __name__ == "__main__":
    main()
