"""For scaling.py: small programs whose cost should grow as their data does, written much as JAX writes them."""

import struct
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

ADD = "add { a = f32[] parameter(0) b = f32[] parameter(1) ROOT c = f32[] add(a, b) }"
ADD_INTS = "add_ints { a = s32[] parameter(0) b = s32[] parameter(1) ROOT c = s32[] add(a, b) }"
MAX = "max { a = f32[] parameter(0) b = f32[] parameter(1) ROOT c = f32[] maximum(a, b) }"


def running(n: int) -> str:
    return f"window={{size={n} pad={n - 1}_0}}"


def cumsum(size: int) -> Iterator[str]:
    n = 10 * size
    yield f"{ADD} ENTRY e {{ x = f32[{n}] parameter(0) zero = f32[] constant(0)"
    yield f"ROOT y = f32[{n}] reduce-window(x, zero), {running(n)}, to_apply=add }}"


def cummax(size: int) -> Iterator[str]:
    n = 10 * size
    yield f"{MAX} ENTRY e {{ x = f32[{n}] parameter(0) least = f32[] constant(-inf)"
    yield f"ROOT y = f32[{n}] reduce-window(x, least), {running(n)}, to_apply=max }}"


def nonzero(size: int) -> Iterator[str]:
    """cumsum(bincount(cumsum(mask)))"""
    n = 10 * size
    yield f"""{ADD_INTS} ENTRY e {{
mask = pred[{n}] parameter(0) zero = s32[] constant(0) one = s32[] constant(1)
ints = s32[{n}] convert(mask) zeros = s32[{n}] broadcast(zero) ones = s32[{n}] broadcast(one)
ranks = s32[{n}] reduce-window(ints, zero), {running(n)}, to_apply=add_ints
counts = s32[{n}] scatter(zeros, ranks, ones), update_window_dims={{}}, inserted_window_dims={{0}},
  scatter_dims_to_operand_dims={{0}}, index_vector_dim=1, to_apply=add_ints
ROOT places = s32[{n}] reduce-window(counts, zero), {running(n)}, to_apply=add_ints }}"""


def loop(n: int, step: str) -> str:
    """`step` makes y of x, for each i below n."""
    state = f"(s32[], f32[{n}])"
    return f"""
more {{ s = {state} parameter(0) i = s32[] get-tuple-element(s), index=0 n = s32[] constant({n})
  ROOT c = pred[] compare(i, n), direction=LT }}
step {{ s = {state} parameter(0) i = s32[] get-tuple-element(s), index=0 x = f32[{n}] get-tuple-element(s), index=1
  one = s32[] constant(1) next = s32[] add(i, one) {step} ROOT r = {state} tuple(next, y) }}
ENTRY e {{ x = f32[{n}] parameter(0) zero = s32[] constant(0) s = {state} tuple(zero, x)
  ROOT r = {state} while(s), condition=more, body=step }}"""


def update_in_branch(n: int) -> Iterator[str]:
    pair = f"(f32[{n}], s32[])"
    yield f"""keep {{ ROOT x = f32[{n}] parameter(0) }}
set {{ p = {pair} parameter(0) x = f32[{n}] get-tuple-element(p), index=0 i = s32[] get-tuple-element(p), index=1
  c = f32[1] constant({{7}}) ROOT y = f32[{n}] dynamic-update-slice(x, c, i) }}"""
    yield loop(
        n,
        f"bit = s32[] and(i, one) is_odd = pred[] convert(bit) p = {pair} tuple(x, i) "
        f"y = f32[{n}] conditional(is_odd, p, x), true_computation=set, false_computation=keep",
    )


def swaps(n: int) -> Iterator[str]:
    """x.at[i].set(x[i + 1]).at[i + 1].set(x[i])"""
    yield loop(
        n,
        f"a = f32[1] dynamic-slice(x, next), dynamic_slice_sizes={{1}} z = f32[{n}] dynamic-update-slice(x, a, i) "
        f"b = f32[1] dynamic-slice(x, i), dynamic_slice_sizes={{1}} y = f32[{n}] dynamic-update-slice(z, b, next)",
    )


def transposed_convolution(size: int) -> Iterator[str]:
    """The kernel and the stride grow together, so each result has one term."""
    k = size // 10
    yield f"""ENTRY e {{ x = f32[1,1,100] parameter(0) w = f32[1,1,{k}] parameter(1)
ROOT y = f32[1,1,{100 * k}] convolution(x, w), window={{size={k} pad={k - 1}_{k - 1} lhs_dilate={k}}},
  dim_labels=bf0_oi0->bf0 }}"""


def top_k(size: int) -> Iterator[str]:
    yield f"ENTRY e {{ x = f32[{10 * size}] parameter(0) ROOT y = (f32[10], s32[10]) topk(x), k=10, largest=true }}"


def psum(size: int) -> Iterator[str]:
    """64, 640 and 6,400 devices, with 16 KB each."""
    devices = 64 * size // 10_000
    tile, whole = "tensor<4096xf32>", f"tensor<{4096 * devices}xf32>"
    yield f"""module attributes {{mhlo.num_partitions = {devices} : i32}} {{ sdy.mesh @m = <["d"={devices}]>
func.func @main(%x: {whole}) -> {tile} {{
%y = sdy.manual_computation(%x) in_shardings=[<@m, [{{"d"}}]>] out_shardings=[<@m, [{{}}]>] manual_axes={{"d"}}
(%t: {tile}) {{
%s = "stablehlo.all_reduce"(%t) <{{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>,
  replica_groups = dense<[{list(range(devices))}]> : tensor<1x{devices}xi64>, use_global_device_ids}}> ({{
^bb0(%a: tensor<f32>, %b: tensor<f32>):
%c = stablehlo.add %a, %b : tensor<f32> stablehlo.return %c : tensor<f32> }}) : ({tile}) -> {tile}
sdy.return %s : {tile} }} : ({whole}) -> {tile}
return %y : {tile} }} }}"""


PROGRAMS: dict[str, Callable[[int], Iterator[str]]] = {
    "op: cumsum": cumsum,
    "op: cummax": cummax,
    "op: nonzero": nonzero,
    "op: update in a branch in a loop": update_in_branch,
    "op: swaps in a loop": swaps,
    "op: transposed convolution": transposed_convolution,
    "op: top_k": top_k,
    "op: psum": psum,
}

# A vector is multiplied by each of these square f32 matrices in turn.
LAYERS, SIDE = 16, 4096
MATRIX_BYTES = 4 * SIDE * SIDE
WEIGHT_BYTES = LAYERS * MATRIX_BYTES


def matrix(layer: int) -> bytes:
    return struct.pack("<f", 1 / (SIDE + layer)) * (SIDE * SIDE)


def as_arguments(folder: Path) -> list[Path]:
    lines = [f"ENTRY e {{ v0 = f32[{SIDE}] parameter({LAYERS})"]
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({SIDE}, {SIDE})}}".ljust(117).encode() + b"\n"
    with zipfile.ZipFile(folder / "weights.npz", "w") as archive:
        for i in range(LAYERS):
            archive.writestr(f"arr_{i}.npy", b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + matrix(i))
            lines += [f"w{i} = f32[{SIDE},{SIDE}] parameter({i}) v{i + 1} = f32[{SIDE}] dot(v{i}, w{i}),"]
            lines += ["lhs_contracting_dims={0}, rhs_contracting_dims={0}"]
    (folder / "model.hlo").write_text("\n".join([*lines, "}"]))
    return [folder / "model.hlo", folder / "weights.npz"]


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number // 128)


def field(number: int, value: int | bytes) -> bytes:
    """One field of a protocol buffer."""
    if isinstance(value, int):
        return varint(8 * number) + varint(value)
    return varint(8 * number + 2) + varint(len(value)) + value


def as_constants(folder: Path) -> list[Path]:
    """An HloModuleProto. The numbers are those of the fields in XLA's hlo.proto and xla_data.proto."""

    def shape(rank: int) -> bytes:
        f32 = 11
        return field(2, f32) + field(3, SIDE) * rank

    def instruction(number: int, opcode: bytes, rank: int, rest: bytes) -> bytes:
        return field(2, field(1, b"v%d" % number) + field(2, opcode) + field(3, shape(rank)) + field(35, number) + rest)

    parts = [field(1, b"e"), field(5, 1), field(6, 2 * LAYERS + 1), instruction(1, b"parameter", 1, b"")]
    for i in range(LAYERS):
        vector, weights = 2 * i + 1, 2 * i + 2
        dimensions = field(30, field(1, 0) + field(2, 0))
        parts += [instruction(weights, b"constant", 2, field(8, field(1, shape(2)) + field(8, matrix(i))))]
        parts += [instruction(weights + 1, b"dot", 1, field(36, vector) + field(36, weights) + dimensions)]
    (folder / "model.pb").write_bytes(field(1, b"m") + field(3, b"".join(parts)) + field(6, 1))
    return [folder / "model.pb"]


WEIGHTS: dict[str, Callable[[Path], list[Path]]] = {
    "weights as arguments": as_arguments,
    "weights as binary constants": as_constants,
}
