"""Writes small HLO modules whose operands are constants, and evaluates them with XLA:CPU."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import jax
import jax.extend.backend
import jax.extend.mlir
import numpy as np
from jax._src.lib import lapack, xla_client
from jaxlib import _hlo

Array: TypeAlias = Any

MOST_DEVICES = 4
jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_enable_x64", True)
jax.config.update("jax_num_cpu_devices", MOST_DEVICES)
lapack.prepare_lapack_call("getrf_ffi", np.float32)

NUMPY_TYPES = {"s8": "i1", "s16": "i2", "s32": "i4", "s64": "i8", "u8": "u1", "u16": "u2", "u32": "u4", "u64": "u8"}
NUMPY_TYPES |= {"pred": "?", "f16": "f2", "f32": "f4", "f64": "f8", "c64": "c8", "c128": "c16"}
HLO_TYPES = {np.dtype(code): name for name, code in NUMPY_TYPES.items()}


def braces(items: Iterable[object]) -> str:
    return "{" + ",".join(map(str, items)) + "}"


def type_text(dtype: str, shape: Iterable[int]) -> str:
    return f"{dtype}[{','.join(map(str, shape))}]"


def type_of(array: Array) -> str:
    return type_text(HLO_TYPES[array.dtype], array.shape)


def number_text(x: Array, digits: int) -> str:
    return f"{float(x):.{digits}g}" if x.dtype.kind == "f" else str(int(x))


def literal(array: Array) -> str:
    if array.ndim > 0:
        return braces(literal(part) for part in array)
    if array.dtype.kind == "c":
        return f"({literal(array.real)},{literal(array.imag)})"
    return number_text(array, 17)


class Module:
    """The lines of an entry computation, of which the last is the result."""

    def __init__(self, *computations: str, replicas: int = 1, partitions: int = 1) -> None:
        self.computations = computations
        self.replicas, self.partitions = replicas, partitions
        self.lines: list[str] = []
        self.is_exact = True
        self.known_results: list[Array] = []  # for a module that XLA:CPU cannot be given as it is

    def text(self) -> str:
        header = "HloModule m"
        if self.replicas * self.partitions > 1:
            header += f", replica_count={self.replicas}, num_partitions={self.partitions}"
        called = "".join(f"{text} " for text in self.computations)
        return f"{header} {called}ENTRY e {{ {' '.join([*self.lines[:-1], 'ROOT', self.lines[-1]])} }}"

    def add(self, opcode: str, operands: Sequence[str | Array], result: str = "", **attributes: object) -> str:
        """Adds an instruction, and a constant for each operand that is an array. XLA infers a `result` left out."""
        names = [x if isinstance(x, str) else self.constant(x) for x in operands]
        call = f"{opcode}({','.join(names)})"
        for key, value in attributes.items():
            if value is not None:
                call += f", {key}={braces(value) if isinstance(value, list) else value}"
        name = self.next_name()
        self.lines.append(f"{name} = {call}")
        self.lines[-1] = f"{name} = {result or self.inferred_type(opcode)} {call}"
        return name

    def constant(self, array: Array, layout: str = "") -> str:
        name = self.next_name()
        self.lines.append(f"{name} = {type_of(array)}{layout} constant({literal(array)})")
        return name

    def next_name(self) -> str:
        return f"v{len(self.lines)}"

    def inferred_type(self, opcode: str) -> str:
        entry = _hlo.hlo_module_from_text(self.text()).to_string().partition("ENTRY")[2]
        typed = re.search(rf"ROOT \S+ = (.+?) {opcode}\(", entry)
        assert typed, entry
        return re.sub(r"\{[\d,]*\}", "", typed[1])

    def roughly(self) -> "Module":
        """Marks the results as rounded, so that they are compared with a tolerance."""
        self.is_exact = False
        return self

    def evaluate(self) -> list[Array]:
        """The first process's results."""
        proto = _hlo.hlo_module_from_text(self.text()).as_serialized_hlo_module_proto()
        devices = jax.devices()[: self.replicas * self.partitions]
        ids = np.arange(len(devices)).reshape(self.replicas, self.partitions)
        options = jax.extend.backend.get_compile_options(self.replicas, self.partitions, ids)
        options.executable_build_options.use_spmd_partitioning = False
        options.executable_build_options.use_shardy_partitioner = False
        code = bytes(jax.extend.mlir.hlo_to_stablehlo(proto))
        executable = devices[0].client.compile_and_load(code, xla_client.DeviceList(tuple(devices)), options)
        return [
            np.asarray(parts[0]) for parts in executable.execute_sharded([]).disassemble_into_single_device_arrays()
        ]

    def expected(self) -> str:
        """The results, as tests/support/evaluate.h wants them."""
        digits = 17 if self.is_exact else 7
        texts = []
        for result in self.known_results or self.evaluate():
            numbers = result.reshape(-1)
            if result.dtype.kind == "c":
                numbers = numbers.view(result.real.dtype)
            texts.append(" ".join(number_text(x, digits) for x in numbers))
        return ("" if self.is_exact else "~ ") + " | ".join(texts)
