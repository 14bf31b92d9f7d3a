"""Runs a StableHLO module on JAX's default devices. This one file needs nothing but JAX.

    python backend.py MODULE.mlir INPUTS.npz OUTPUTS.npz [REPLICAS PARTITIONS whole|partitioned]

The arrays are arr_0, arr_1, ..., with tuples flattened, tokens left out, and types that NumPy lacks as raw bytes. They
are whole tensors, however many devices there are. Without the last three words, the module's own attributes say how
many. The exit status is 1 if XLA refuses the module, and 77 if it could not be handed to XLA.

With --serve first, it is the `jax` backend of the `hlo` command, and uses the three files again for each line of its
standard input: "run" or "compile", the module's form, and those three words. It answers "done"; or, after printing why,
"refused", "unreadable" or "not-given". A worker process does the work, and says "ready PLATFORM VERSIONS" first. If it
dies, the answer is "ended STATUS" (negative for a signal) and another starts. With a GPU's description after the files,
it runs nothing, and writes the module as XLA optimizes it for that GPU.
"""

from __future__ import annotations

import importlib
import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import jax
import jax.extend.backend
import jax.extend.mlir
import jaxlib
import ml_dtypes
import numpy as np
from jax._src.interpreters import mlir
from jax._src.lib import lapack, xla_client
from jax.experimental.layout import Format, Layout
from jaxlib import _hlo
from jaxlib.mlir import ir

Array: TypeAlias = np.ndarray[Any, Any]

EXIT_STATUSES = {"done": 0, "refused": 1, "unreadable": 77, "not-given": 77}
# XLA:CPU starts a thread for each.
MOST_CPU_DEVICES = 1024
NUMPY_NAMES = {"i1": "bool", "bf16": "bfloat16", "complex<f32>": "complex64", "complex<f64>": "complex128"}


class UnreadableError(Exception):
    """JAX does not take the module as it is written. NotImplementedError says that no other spelling would help."""


@dataclass
class Grid:
    replicas: int
    partitions: int
    is_partitioned: bool  # the module is the program of one device already


def numpy_type(element: str) -> np.dtype[Any]:
    """The dtype for an MLIR element type, such as ui8 or f8E4M3FN."""
    name = NUMPY_NAMES.get(element)
    if name is None:
        match = re.fullmatch(r"(ui|si|i|f)(\d+)(E\w+)?", element)
        if not match:
            raise NotImplementedError(f"JAX has no arrays of {element}")
        kind, bits, layout = match.groups()
        name = {"ui": "uint", "f": "float"}.get(kind, "int") + bits + (f"_{layout.lower()}" if layout else "")
    if not hasattr(ml_dtypes, name) and name not in np.sctypeDict:
        raise NotImplementedError(f"JAX has no arrays of {element}")
    return np.dtype(getattr(ml_dtypes, name, name))


def is_token(of: ir.Type) -> bool:
    return str(of) == "!stablehlo.token"


def parts(of: ir.Type) -> list[ir.Type] | None:
    """The elements of a tuple type."""
    if not str(of).startswith("tuple<"):
        return None
    whole = ir.TupleType(of)
    return [whole.get_type(i) for i in range(whole.num_types)]


def leaves(types: Sequence[ir.Type]) -> Iterator[ir.Type]:
    for of in types:
        inner = parts(of)
        if inner is not None:
            yield from leaves(inner)
        elif not is_token(of):
            yield of


class Wrapper:
    """Writes an entry function that takes and gives only arrays, all of static shapes.

    JAX cannot tell the real size of a result with a bounded dimension. So such a result comes padded to its bounds, and
    the real sizes come as more results after all the others.
    """

    def __init__(self, shapes: Sequence[tuple[int, ...]]) -> None:
        self.shapes = iter(shapes)
        self.parameters: list[str] = []
        self.lines: list[str] = []
        self.sizes: list[tuple[str, ir.Type]] = []
        self.bounded: list[tuple[int, int]] = []  # for each of the sizes, its result and its dimension
        self.results: list[tuple[str, ir.Type]] = []

    def add(self, op: str, operands: Sequence[tuple[str, ir.Type]], result: ir.Type, attributes: str = "") -> str:
        name = f"%v{len(self.lines)}"
        values, types = ", ".join(v for v, _ in operands), ", ".join(str(t) for _, t in operands)
        self.lines.append(f'{name} = "stablehlo.{op}"({values}) {attributes} : ({types}) -> {result}')
        return name

    def take(self, of: ir.Type) -> str:
        inner = parts(of)
        if inner is not None:
            return self.add("tuple", [(self.take(part), part) for part in inner], of)
        if is_token(of):
            return self.add("after_all", [], of)
        name = f"%arg{len(self.parameters)}"
        static = ir.RankedTensorType.get(next(self.shapes), ir.RankedTensorType(of).element_type)
        self.parameters.append(f"{name}: {static}")
        return name if static == of else self.add("convert", [(name, static)], of)

    def pad(self, value: str, of: ir.Type) -> tuple[str, ir.Type]:
        stated = re.search(r"#stablehlo.bounds<([^>]*)>", str(of))
        bounds = stated[1].split(", ") if stated else []
        shape, element = list(ir.RankedTensorType(of).shape), ir.RankedTensorType(of).element_type
        integer = ir.Type.parse("tensor<i32>")
        for d, bound in enumerate(list(bounds)):
            if bound == "?":
                continue
            dimension = f"{{dimension = {d} : i64}}"
            self.sizes.append((self.add("get_dimension_size", [(value, of)], integer, dimension), integer))
            self.bounded.append((len(self.results), d))
            shape[d], bounds[d] = int(bound), "?"
            rest = ir.Attribute.parse(f"#stablehlo.bounds<{', '.join(bounds)}>") if set(bounds) != {"?"} else None
            padded = ir.RankedTensorType.get(shape, element, rest)
            size = self.add("constant", [], integer, f"{{value = dense<{bound}> : {integer}}}")
            value, of = self.add("set_dimension_size", [(value, of), (size, integer)], padded, dimension), padded
        return value, of

    def give(self, value: str, of: ir.Type) -> None:
        inner = parts(of)
        if inner is None and not is_token(of):
            self.results.append(self.pad(value, of))
        for i, part in enumerate(inner or []):
            self.give(self.add("get_tuple_element", [(value, of)], part, f"{{index = {i} : i32}}"), part)

    def around(self, callee: str, signature: ir.FunctionType) -> str:
        operands = ", ".join([self.take(of) for of in signature.inputs])
        results = list(signature.results)
        self.lines.append(f"{f'%r:{len(results)} = ' if results else ''}func.call @{callee}({operands}) : {signature}")
        for i, of in enumerate(results):
            self.give(f"%r#{i}", of)
        values = ", ".join(value for value, _ in self.results + self.sizes)
        types = ", ".join(str(of) for _, of in self.results + self.sizes)
        body = "\n".join([*self.lines, f'"func.return"({values}) : ({types}) -> ()'])
        declaration = f"func.func private @{callee}{signature}"
        return f"func.func @main({', '.join(self.parameters)}) -> ({types}) {{\n{body}\n}}\n{declaration}"

    def trim(self, arrays: list[Array]) -> list[Array]:
        """Gives the results their real sizes."""
        count = len(arrays) - len(self.bounded)
        for (index, d), size in zip(self.bounded, arrays[count:], strict=True):
            arrays[index] = arrays[index][(slice(None),) * d + (slice(int(size)),)]
        return arrays[:count]


def from_hlo(code: bytes, form: str) -> bytes:
    """JAX compiles only MLIR, so XLA's own importer turns the module into that."""
    try:
        if form == "hlo":
            module = _hlo.hlo_module_from_text(code.decode())
        else:
            module = _hlo.HloModule.from_serialized_hlo_module_proto(code)
        # These mean something only with the layouts and the schedule that the importer drops.
        if re.search(r" (fusion|bitcast|\S+-start)\(|is_scheduled=true", module.to_string()):
            raise UnreadableError("JAX takes no module that XLA has optimized")
        return bytes(jax.extend.mlir.hlo_to_stablehlo(module.as_serialized_hlo_module_proto()))
    except (RuntimeError, UnicodeError) as error:
        raise UnreadableError(error) from None


def parse(code: bytes, form: str) -> ir.Module:
    try:
        if form in ("hlo", "proto"):
            return ir.Module.parse(from_hlo(code, form))
        if form == "bytecode" and b"StableHLO_v" in code[:32]:
            return jax.extend.mlir.deserialize_portable_artifact(code, ir.Context.current)
        return ir.Module.parse(code)
    except (ir.MLIRError, RuntimeError) as error:
        if b"!quant." in code:
            raise NotImplementedError("JAX has no quantized types") from None
        raise UnreadableError(error) from None


def attribute(attributes: Any, name: str, default: Any = None) -> Any:
    return attributes[name] if name in attributes else default  # noqa: SIM401, since MLIR's have no get


class Program:
    """A module as XLA takes it, and its inputs with their real types. Needs an MLIR context while it lasts."""

    def __init__(self, module: ir.Module, inputs: Sequence[Array]) -> None:
        if "main" not in ir.SymbolTable(module.operation):
            raise UnreadableError("the module has no function main")
        self.module = module
        self.wrapper = Wrapper([array.shape for array in inputs])
        wanted = [numpy_type(str(ir.RankedTensorType(of).element_type)) for of in leaves(self.signature().inputs)]
        if len(wanted) != len(inputs):
            raise UnreadableError(f"the module takes {len(wanted)} inputs, but got {len(inputs)}")
        self.args = [array.view(dtype) for array, dtype in zip(inputs, wanted, strict=True)]
        if re.search(r"tuple<|token|\?", str(self.signature())):
            wrapper = ir.Module.parse(self.wrapper.around("libhlo.entry", self.signature()))
            self.main().attributes["sym_visibility"] = ir.StringAttr.get("private")
            self.main().attributes["sym_name"] = ir.StringAttr.get("libhlo.entry")
            module.body.append(wrapper.body.operations[0])
        self.text = module.operation.get_asm(large_elements_limit=16)
        if re.search(r"[<x]\?x", self.text) and "#stablehlo.bounds" not in self.text:
            self.module = mlir.refine_polymorphic_shapes(module)

    def main(self) -> Any:
        return ir.SymbolTable(self.module.operation)["main"]

    def signature(self) -> ir.FunctionType:
        return ir.FunctionType(ir.TypeAttr(self.main().attributes["function_type"]).value)

    def port_attributes(self, which: str, count: int) -> list[Any]:
        return list(attribute(self.main().attributes, which, [{}] * count))

    def stated_grid(self) -> Grid:
        attributes = self.module.operation.attributes
        counts = [int(attribute(attributes, name, 1)) for name in ("mhlo.num_replicas", "mhlo.num_partitions")]
        return Grid(counts[0], counts[1], is_partitioned=False)

    def options(self, grid: Grid, devices: Sequence[Any]) -> Any:
        ids = np.reshape([device.id for device in devices], (grid.replicas, grid.partitions))
        options = jax.extend.backend.get_compile_options(grid.replicas, grid.partitions, ids)
        options.executable_build_options.use_spmd_partitioning = not grid.is_partitioned
        options.executable_build_options.use_shardy_partitioner = "sdy." in self.text
        options.executable_build_options.allow_spmd_sharding_propagation_to_output = self.open_results() or [False]
        return options

    def open_results(self) -> list[bool]:
        """JAX lets XLA choose the sharding of a result that has none."""
        ports = self.port_attributes("res_attrs", len(self.signature().results))
        return ["mhlo.sharding" not in port and "?" in str(attribute(port, "sdy.sharding", "?")) for port in ports]


def find_devices(count: int) -> list[Any]:
    if count > jax.local_device_count() and count <= MOST_CPU_DEVICES and jax.default_backend() == "cpu":
        jax.extend.backend.clear_backends()
        jax.config.update("jax_num_cpu_devices", count)
    if count > jax.local_device_count():
        raise NotImplementedError(f"the module needs {count} devices, and JAX has {jax.local_device_count()}")
    return list(jax.local_devices()[:count])


class Split:
    """Which part of a tensor each partition holds, from the OpSharding that the compiler has settled on."""

    def __init__(self, sharding: Any, shape: Sequence[int], count: int) -> None:
        kinds = xla_client.OpSharding.Type
        kind = sharding.type if sharding else kinds.REPLICATED
        self.shape = self.part_shape = tuple(shape)
        self.tiles: list[tuple[slice, ...]] = [()] * count
        # An unreduced tensor is the sum of the partitions' terms. -1 marks a partition that holds nothing.
        self.terms = list(range(count)) if kind == kinds.UNREDUCED else [0] * count
        if kind == kinds.MAXIMAL:
            self.terms = [0 if i in sharding.tile_assignment_devices else -1 for i in range(count)]
        if kind == kinds.OTHER:
            self.read_tiles(xla_client.HloSharding.from_proto(sharding))

    def read_tiles(self, sharding: Any) -> None:
        counts, rank = sharding.tile_assignment_dimensions(), len(self.shape)
        subgroups = enumerate(sharding.subgroup_types(), start=rank)
        summed = [d for d, kind in subgroups if kind == xla_client.OpSharding.Type.UNREDUCED]
        self.part_shape = tuple(-(-size // count) for size, count in zip(self.shape, counts[:rank], strict=True))
        for place, partition in np.ndenumerate(np.reshape(sharding.tile_assignment_devices(), counts)):
            along = zip(place[:rank], self.part_shape, strict=True)
            self.tiles[partition] = tuple(slice(i * size, (i + 1) * size) for i, size in along)
            self.terms[partition] = place[summed[0]] if summed else 0

    def cut(self, whole: Array, partition: int) -> Array:
        part, tile = np.zeros(self.part_shape, whole.dtype), whole[self.tiles[partition]]
        if self.terms[partition] <= 0:
            part[tuple(map(slice, tile.shape))] = tile
        return part

    def join(self, parts: Sequence[Array]) -> Array:
        terms = np.zeros((max(self.terms) + 1, *self.shape), parts[0].dtype)
        is_filled = np.zeros(terms.shape, bool)
        for term, tile, part in zip(self.terms, self.tiles, parts, strict=False):
            if term >= 0:
                place = (term, *tile, ...)
                merge(terms[place], part[(*map(slice, terms[place].shape), ...)], bool(is_filled[place].any()))
                is_filled[place] = True
        return np.asarray(terms[0] if len(terms) == 1 else terms.sum(0, dtype=terms.dtype))


def merge(tile: Array, copy: Array, has_earlier: bool) -> None:
    """Copies of a tile should agree. Where they differ, elements come from each in turn, so the judge sees both."""
    if not has_earlier:
        tile[...] = copy
        return
    raw = f"V{tile.dtype.itemsize}"
    taken = np.flatnonzero(tile.view(raw) != copy.view(raw))[::2]
    tile.flat[taken] = copy.flat[taken]


def put(parts: Sequence[Array], devices: Sequence[Any], port: Any, layout: Any) -> Any:
    """In the memory and the layout that the module asks for. JAX takes the array to be replicated, and never looks."""
    kind = attribute(port, "mhlo.memory_kind")
    memory = kind.value if kind else None
    everywhere = jax.NamedSharding(jax.sharding.Mesh(devices, "all"), jax.P(), memory_kind=memory)
    held = jax.device_put(parts, [jax.sharding.SingleDeviceSharding(device, memory_kind=memory) for device in devices])
    array = jax.make_array_from_single_device_arrays(parts[0].shape, everywhere, held)
    wanted = Layout.from_pjrt_layout(layout)
    if wanted.major_to_minor == array.format.layout.major_to_minor:
        return array
    return jax.device_put(array, Format(wanted, everywhere))


def execute(program: Program, executable: Any, grid: Grid, devices: list[Any]) -> list[Array]:
    count = grid.partitions
    is_split = count > 1 and not grid.is_partitioned
    ports, layouts = program.port_attributes("arg_attrs", len(program.args)), executable.get_parameter_layouts()
    args = []
    for i, whole in enumerate(program.args):
        split = Split(executable.get_parameter_shardings()[i] if is_split else None, whole.shape, count)
        try:
            args.append(put([split.cut(whole, d % count) for d in range(len(devices))], devices, ports[i], layouts[i]))
        except (TypeError, ValueError, RuntimeError) as error:
            raise NotImplementedError(f"argument {i} cannot be put on a device: {error}") from None
    results = executable.execute_sharded(args).disassemble_into_single_device_arrays()
    if not is_split:
        return [np.asarray(held[0]) for held in results]
    shapes = [ir.RankedTensorType(of).shape for of in program.signature().results]
    splits = [Split(executable.get_output_shardings()[i], shape, count) for i, shape in enumerate(shapes)]
    return [split.join([np.asarray(part) for part in held]) for split, held in zip(splits, results, strict=True)]


def storable(array: Array) -> Array:
    return array if array.dtype.type.__module__ == "numpy" else array.view(f"V{array.dtype.itemsize}")


def run(program: Program, grid: Grid, outputs: str | None) -> None:
    """Without the path `outputs`, it stops after compiling."""
    if outputs is not None and re.search(r"@xla_\w*python_\w+_callback", program.text):
        raise NotImplementedError("the module calls back into the Python process that made it")
    if "lapack_" in program.text:
        lapack._lapack.initialize()  # JAX does this as it lowers, and these calls crash without it
    devices = find_devices(grid.replicas * grid.partitions)
    options = program.options(grid, devices)
    executable = devices[0].client.compile_and_load(program.module, xla_client.DeviceList(tuple(devices)), options)
    if outputs is not None:
        arrays = program.wrapper.trim(execute(program, executable, grid, devices))
        with Path(outputs).open("wb") as file:
            np.savez(file, *[storable(np.array(array, order="C")) for array in arrays])


def optimize(program: Program, grid: Grid, gpu: Any, outputs: str | None) -> None:
    if program.wrapper.bounded:
        raise NotImplementedError("a result with a bounded dimension cannot be followed through XLA's GPU compiler")
    devices = gpu.devices(grid.replicas * grid.partitions)
    text = gpu.optimize(program.module, devices, program.options(grid, devices))
    if outputs is not None:
        Path(outputs).write_text(text, "utf-8")


def attempt(files: Sequence[str], request: Sequence[str], gpu: Any = None) -> str:
    """Gives the answer to a request."""
    (module, inputs, outputs), (action, form, *devices) = files, request
    try:
        with mlir.make_ir_context(), ir.Location.unknown(), np.load(inputs) as archive:
            arrays = [archive[f"arr_{i}"] for i in range(len(archive.files))]
            program = Program(parse(Path(module).read_bytes(), form), arrays)
            grid = Grid(int(devices[0]), int(devices[1]), devices[2] != "whole") if devices else program.stated_grid()
            if gpu:
                optimize(program, grid, gpu, outputs if action == "run" else None)
            else:
                run(program, grid, outputs if action == "run" else None)
    except (UnreadableError, NotImplementedError) as error:
        print(error, file=sys.stderr, flush=True)
        return "unreadable" if isinstance(error, UnreadableError) else "not-given"
    except Exception as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
        return "refused"
    return "done"


def work(replies: int, files: Sequence[str], description: Sequence[str]) -> None:
    gpu = importlib.import_module("xla_gpu").Compiler(*description) if description else None
    platform = "gpu" if gpu else jax.local_devices()[0].platform
    os.write(replies, f"ready {platform} jax {jax.__version__}, jaxlib {jaxlib.__version__}\n".encode())
    while request := os.read(0, 256):
        os.write(replies, f"{attempt(files, request.decode().split(), gpu)}\n".encode())


def serve(files: Sequence[str], description: Sequence[str]) -> None:
    """Forks each worker after JAX is imported and before a device is opened, so that a crash costs little time."""
    replies = os.dup(1)
    os.dup2(2, 1)
    while worker := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
        if status == 0:
            return
        os.write(replies, f"ended {status}\n".encode())
    work(replies, files, description)


def main(words: Sequence[str]) -> int:
    jax.config.update("jax_enable_x64", True)
    if len(words) in (4, 5) and words[0] == "--serve":
        serve(words[1:4], words[4:])
        return 0
    if len(words) not in (3, 6):
        print(__doc__, file=sys.stderr)
        return 2
    action = "compile" if os.environ.get("HLO_COMPILE_ONLY") else "run"
    return EXIT_STATUSES[attempt(words[:3], [action, "stablehlo", *words[3:]])]


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
