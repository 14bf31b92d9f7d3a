"""Prints cases.def: small modules for each structured op, with the results that XLA:CPU gives. Needs JAX.

    python tests/ref/xla/make_cases.py >tests/ref/xla/cases.def

Each function under @table makes one case from its number. Choices that must all occur go by that number, and the
rest are drawn from a generator that the table's name seeds. So a change to one table leaves the others alone.
"""

import math
import random
import re
from collections.abc import Callable, Sequence
from typing import TypeAlias, TypeVar

import jax
import numpy as np
from modules import NUMPY_TYPES, Array, Module, braces, type_of, type_text

Item = TypeVar("Item")
Maker: TypeAlias = Callable[[int], Module]

draw = random.Random()
TABLES: list[tuple[Maker, int]] = []
# Ops that only move elements go by their width, so there is a type of each width.
WIDTHS = ["s8", "f16", "f32", "s64", "c128"]
CLASSES = ["s32", "f32", "c64", "f64", "s32", "f32", "c128"]
INDEX_TYPES = ["s32", "s64", "u32", "s16"]


def table(count: int) -> Callable[[Maker], None]:
    return lambda maker: TABLES.append((maker, count))


def turn(choices: Sequence[Item], case: int) -> Item:
    return choices[case % len(choices)]


def bit(case: int, position: int) -> bool:
    return bool(case >> position & 1)


def word(flag: bool) -> str:
    return "true" if flag else "false"


def shuffled(count: int) -> list[int]:
    return draw.sample(range(count), count)


def some_of(count: int, how_many: int) -> list[int]:
    return sorted(draw.sample(range(count), how_many))


def shape_of(rank: int, most_elements: int = 24, least: int = 1) -> list[int]:
    while True:
        shape = [max(least, draw.choice([1, 2, 2, 3, 3, 4, 5])) for _ in range(rank)]
        if math.prod(shape) <= most_elements:
            return shape


def digits(dtype: str, shape: Sequence[int], low: int = -9, high: int = 9) -> Array:
    """Small whole numbers, whose sums and products are exact in any order."""
    if dtype.startswith("c"):
        both = digits("f64", shape, low, high) + 1j * digits("f64", shape, low, high)
        return np.asarray(both, NUMPY_TYPES[dtype])
    if dtype.startswith("u"):
        low = max(low, 0)
    return np.array([draw.randint(low, high) for _ in range(math.prod(shape))], NUMPY_TYPES[dtype]).reshape(shape)


def distinct(dtype: str, shape: Sequence[int]) -> Array:
    return np.array(shuffled(math.prod(shape)), NUMPY_TYPES[dtype]).reshape(shape)


def scalar(dtype: str, value: float) -> Array:
    return np.array(value, NUMPY_TYPES[dtype])


def region(name: str, dtype: str, opcode: str, direction: str = "") -> str:
    result = f"pred[] compare(a,b), direction={direction}" if direction else f"{dtype}[] {opcode}(a,b)"
    return f"{name} {{ a = {dtype}[] parameter(0) b = {dtype}[] parameter(1) ROOT c = {result} }}"


# Folds two tensors at once: the first by its maximum, and the second by its sum.
PAIR_FOLD = (
    "f { a = f32[] parameter(0) i = s16[] parameter(1) b = f32[] parameter(2) j = s16[] parameter(3) "
    "c = f32[] maximum(a,b) k = s16[] add(i,j) ROOT t = (f32[], s16[]) tuple(c,k) }"
)


def one_op(opcode: str, operands: Sequence[Array], result: str = "", f: str = "", **attributes: object) -> Module:
    """`f` is the text of the computation that the op applies, if it has one."""
    module = Module(f) if f else Module()
    module.add(opcode, operands, result, **attributes, to_apply="f" if f else None)
    return module


# Data movement


@table(4)
def iota(case: int) -> Module:
    result = type_text(turn(["s8", "f32", "u64", "c64"], case), shape_of(3, least=2))
    return one_op("iota", [], result, iota_dimension=case % 3)


@table(6)
def broadcast(case: int) -> Module:
    dtype, shape = turn(WIDTHS, case), shape_of(3, least=2)
    kept = some_of(3, case % 3)
    return one_op("broadcast", [digits(dtype, [shape[d] for d in kept])], type_text(dtype, shape), dimensions=kept)


@table(6)
def transpose(case: int) -> Module:
    rank = 2 + case % 3
    return one_op("transpose", [distinct(turn(WIDTHS, case), shape_of(rank, least=2))], dimensions=shuffled(rank))


@table(5)
def reverse(case: int) -> Module:
    return one_op("reverse", [distinct(turn(WIDTHS, case), shape_of(3, least=2))], dimensions=some_of(3, 1 + case % 3))


@table(8)
def slice_(case: int) -> Module:
    shape = turn([[11], [5, 7], [3, 3, 4]], case)
    ranges = [range(draw.randint(0, n // 3), draw.randint(n - 1, n), draw.randint(1, 3)) for n in shape]
    dtype = turn(WIDTHS[:-1], case)
    texts = [f"[{r.start}:{r.stop}:{r.step}]" for r in ranges]
    return one_op("slice", [distinct(dtype, shape)], type_text(dtype, map(len, ranges)), slice=texts)


def box_and_starts(shape: Sequence[int], case: int) -> tuple[list[int], list[Array]]:
    """A box that fits in the shape, and starts of which some must be clamped."""
    return [draw.randint(1, n - 1) for n in shape], [digits(turn(INDEX_TYPES, case), [], -1, n) for n in shape]


@table(8)
def dynamic_slice(case: int) -> Module:
    shape = turn([[7], [4, 5], [2, 3, 4]], case)
    box, starts = box_and_starts(shape, case)
    dtype = turn(WIDTHS, case)
    return one_op("dynamic-slice", [distinct(dtype, shape), *starts], type_text(dtype, box), dynamic_slice_sizes=box)


@table(8)
def dynamic_update_slice(case: int) -> Module:
    dtype, shape = turn(WIDTHS, case), turn([[7], [4, 5], [2, 3, 4]], case)
    box, starts = box_and_starts(shape, case)
    return one_op(
        "dynamic-update-slice", [digits(dtype, shape, 0, 0), 1 + distinct(dtype, box), *starts], type_text(dtype, shape)
    )


@table(14)
def pad(case: int) -> Module:
    dtype, shape = turn(WIDTHS[:-1], case), turn([[5], [3, 4], [4, 3]], case)
    amounts = [f"{draw.randint(-2, 2)}_{draw.randint(-1, 2)}_{draw.randint(0, 2)}" for _ in shape]
    return one_op("pad", [1 + distinct(dtype, shape), scalar(dtype, 0)], padding="x".join(amounts))


@table(6)
def concatenate(case: int) -> Module:
    axis, shape = case % 3, shape_of(3, 8)
    sizes = draw.sample([0, 1, 2, 3], 3)
    pieces = [digits(turn(WIDTHS, case), [*shape[:axis], size, *shape[axis + 1 :]]) for size in sizes]
    return one_op("concatenate", pieces, dimensions=[axis])


@table(6)
def bitcast_convert(case: int) -> Module:
    source, target = turn([("u8", "u32"), ("s16", "u64"), ("u16", "f32")], case // 2)
    narrow = digits(source, [2, np.dtype(NUMPY_TYPES[target]).itemsize // np.dtype(NUMPY_TYPES[source]).itemsize])
    narrow[:, -1] = 127
    wide = narrow.view(NUMPY_TYPES[target]).reshape(2)
    if target == "f32":
        narrow[:, -1] = 0x4049  # XLA flushes subnormals
    operand, result = (wide, narrow) if bit(case, 0) else (narrow, wide)
    return one_op("bitcast-convert", [operand], type_of(result))


class Indexing:
    """The dimension numbers that gather and scatter share, with indices that sometimes point outside."""

    def __init__(self, case: int) -> None:
        rank = 2 + case % 3
        self.operand = shape_of(rank, 36, least=2)
        order = shuffled(rank)
        self.batching = sorted(order[: min(turn([0, 1, 0, 2, 1], case), rank - 1)])
        others = order[len(self.batching) :]
        self.collapsed = sorted(others[: draw.randint(0, len(others) - case % 2)])
        self.index_map = draw.sample(others, draw.randint(1, len(others)))
        self.sizes = [draw.randint(1, min(n, 2)) for n in self.operand]
        for d in self.batching + self.collapsed:
            self.sizes[d] = 1

        # The indices have a dimension for each batching one, up to two of their own, and the index vector's.
        owners: list[int | None] = [*self.batching, *[None] * draw.randint(1, 2 - bool(self.batching))]
        draw.shuffle(owners)
        batch = [draw.randint(2, 3) if d is None else self.operand[d] for d in owners]
        is_implicit = len(self.index_map) == 1 and bit(case, 1)
        self.vector_dim = len(batch) if is_implicit else draw.randint(0, len(batch))
        places = [owners.index(d) for d in self.batching]
        self.indices_batching = [place + (place >= self.vector_dim) for place in places]

        stray = int(case % 4 < 2)
        dtype = turn(INDEX_TYPES, case)
        columns = [digits(dtype, batch, -stray, self.operand[d] - self.sizes[d] + stray) for d in self.index_map]
        self.indices = columns[0] if is_implicit else np.stack(columns, self.vector_dim)

        window = [n for d, n in enumerate(self.sizes) if d not in self.batching + self.collapsed]
        self.window_dims = some_of(len(batch) + len(window), len(window))
        self.windows = list(batch)
        for d, size in zip(self.window_dims, window, strict=True):
            self.windows.insert(d, size)


@table(24)
def gather(case: int) -> Module:
    if case == 0:
        operands = [distinct("f32", [5]), np.array([1, 1, 4], "i4")]
        numbers = {"offset_dims": "{}", "collapsed_slice_dims": "{0}", "start_index_map": "{0}", "slice_sizes": "{1}"}
        return one_op("gather", operands, "", "", **numbers, index_vector_dim=1, indices_are_sorted="true")
    x = Indexing(case)
    return one_op(
        "gather",
        [distinct(turn(WIDTHS[:-1], case), x.operand), x.indices],
        offset_dims=x.window_dims,
        collapsed_slice_dims=x.collapsed,
        start_index_map=x.index_map,
        operand_batching_dims=x.batching or None,
        start_indices_batching_dims=x.indices_batching or None,
        index_vector_dim=x.vector_dim,
        slice_sizes=x.sizes,
    )


@table(24)
def scatter(case: int) -> Module:
    if case == 0:
        return one_op(
            "scatter",
            [distinct("f32", [5]), np.array([1, 4], "i4"), digits("f32", [2])],
            f=region("f", "f32", "subtract"),
            update_window_dims=[],
            inserted_window_dims=[0],
            scatter_dims_to_operand_dims=[0],
            index_vector_dim=1,
            indices_are_sorted="true",
            unique_indices="true",
        )
    x = Indexing(case)
    dtypes = ["f32", "s16"] if case % 6 == 5 else [turn(["s32", "f32"], case)]
    inputs = [digits(dtype, x.operand, 0, 1) for dtype in dtypes]
    return one_op(
        "scatter",
        [*inputs, x.indices, *(digits(dtype, x.windows, 1, 9) for dtype in dtypes)],
        f"({', '.join(map(type_of, inputs))})" if len(inputs) > 1 else "",
        PAIR_FOLD if len(inputs) > 1 else region("f", dtypes[0], turn(["add", "add", "maximum"], case)),
        update_window_dims=x.window_dims,
        inserted_window_dims=x.collapsed,
        scatter_dims_to_operand_dims=x.index_map,
        input_batching_dims=x.batching or None,
        scatter_indices_batching_dims=x.indices_batching or None,
        index_vector_dim=x.vector_dim,
    )


# Products


def laid_out(dtype: str, sizes: dict[str, int], labels: str) -> tuple[Array, str]:
    """A tensor with a dimension for each label, in a random order, and the labels in that order."""
    order = "".join(draw.sample(labels, len(labels)))
    return digits(dtype, [sizes[label] for label in order], -4, 4), order


def places_of(labels: str, order: str) -> list[int]:
    return [order.index(label) for label in labels]


@table(16)
def dot(case: int) -> Module:
    batch, terms = turn(["", "a", "", "ab"], case), turn(["k", "kl", "k", "", "kl"], case)
    rows, columns = turn([("i", "j"), ("", "j"), ("hi", ""), ("i", "gj")], case // 2)
    sizes = dict.fromkeys("abghijkl", 2)
    sizes[draw.choice(batch + terms + rows + columns)] = 3
    dtype = turn(CLASSES, case)
    lhs, of_lhs = laid_out(dtype, sizes, batch + rows + terms)
    rhs, of_rhs = laid_out(dtype, sizes, batch + columns + terms)
    return one_op(
        "dot",
        [lhs, rhs],
        lhs_batch_dims=places_of(batch, of_lhs) or None,
        rhs_batch_dims=places_of(batch, of_rhs) or None,
        lhs_contracting_dims=places_of(terms, of_lhs),
        rhs_contracting_dims=places_of(terms, of_rhs),
        operand_precision=["highest", "high"] if case == 5 else None,
        algorithm="dot_f32_f32_f32" if case == 1 else None,
    ).roughly()


@table(15)
def ragged_dot(case: int) -> Module:
    """The groups split the rows (i), the terms (k) or the batch (a), and may leave the last ones out."""
    ragged = turn("ik", case) if case < 14 else "a"
    batch = "a" if ragged == "a" or bit(case, 1) else ""
    rows, terms = ("hi", "kl") if case >= 6 else ("i", "k")
    sizes = dict.fromkeys("ahijkl", 2) | {"g": 3, ragged: 4}
    lhs, of_lhs = laid_out("f32", sizes, batch + rows + terms)
    rhs, of_rhs = laid_out("f32", sizes, batch + "j" + terms + ("g" if ragged == "i" else ""))
    terms = terms[::-1] if case >= 10 else terms
    # There is a vector of sizes for each index along the batch, and along the rows or terms before the ragged one.
    peers = {"i": "".join(label for label in of_lhs if label in rows), "k": terms, "a": "a"}[ragged]
    outer = [] if ragged == "a" else [sizes[label] for label in batch + peers.partition(ragged)[0]]
    vectors = [draw.sample(turn([[1, 2, 1], [0, 1, 2], [3, 0, 1]], case + n), 3) for n in range(math.prod(outer))]
    groups = np.array(vectors, "i4").reshape([*outer, 3])
    batch_dims = places_of(batch, of_lhs), places_of(batch, of_rhs)
    contracting_dims = places_of(terms, of_lhs), places_of(terms, of_rhs)
    ragged_dims, group_dims = places_of(ragged, of_lhs), places_of("g" if ragged == "i" else "", of_rhs)
    # XLA:CPU has no ragged-dot, so JAX writes it with masks and a plain dot.
    numbers = jax.lax.RaggedDotDimensionNumbers((contracting_dims, batch_dims), ragged_dims, group_dims)
    result = np.asarray(jax.lax.ragged_dot_general(lhs, rhs, groups, numbers))
    module = one_op(
        "ragged-dot",
        [lhs, rhs, groups],
        type_of(result),
        lhs_batch_dims=batch_dims[0] or None,
        rhs_batch_dims=batch_dims[1] or None,
        lhs_contracting_dims=contracting_dims[0],
        rhs_contracting_dims=contracting_dims[1],
        lhs_ragged_dims=ragged_dims,
        rhs_group_dims=group_dims or None,
        operand_precision=["highest", "highest"] if case == 0 else None,
    )
    module.known_results = [result]
    return module.roughly()


def window_over(shape: Sequence[int], fields: Sequence[str], least_pad: int = 0) -> tuple[list[int], str]:
    """The sizes and the text of a window that fits a few times. Fields that are not named keep their defaults."""

    def each(field: str, low: int, high: int, default: int) -> list[int]:
        return [draw.randint(low, high) if field in fields else default for _ in shape]

    while True:
        sizes = [draw.randint(1, 3) for _ in shape]
        lows, highs = each("pad", least_pad, 2, 0), each("pad", least_pad, 2, 0)
        values = {name: each(name, 1, 3, 1) for name in ("stride", "lhs_dilate", "rhs_dilate")}
        counts = []
        for d, n in enumerate(shape):
            padded = lows[d] + (n - 1) * values["lhs_dilate"][d] + 1 + highs[d]
            counts.append((padded - (sizes[d] - 1) * values["rhs_dilate"][d] - 1) // values["stride"][d] + 1)
        is_used = all(max(items) > 1 for name, items in values.items() if name in fields)
        if min(counts) >= 1 and 2 <= math.prod(counts) <= 12 and 2 <= math.prod(sizes) <= 6 and is_used:
            break
    texts = {name: "x".join(map(str, items)) for name, items in values.items()}
    texts["pad"] = "x".join(f"{low}_{high}" for low, high in zip(lows, highs, strict=True))
    texts["rhs_reversal"] = "x".join(str(int(d == 0 or draw.random() < 0.5)) for d in range(len(shape)))
    named = "".join(f" {field}={texts[field]}" for field in fields)
    return sizes, f"{{size={'x'.join(map(str, sizes))}{named}}}"


def window_fields(case: int, names: Sequence[str]) -> Sequence[str]:
    """First none, then each alone, and then random sets."""
    if case <= len(names):
        return names[case - 1 : case]
    return [name for name in names if draw.random() < 0.6]


@table(30)
def convolution(case: int) -> Module:
    spatial = turn([[3, 4], [5], [3, 3], [4, 2], [2, 2, 3]], case)
    axes = "012"[: len(spatial)]
    fields = window_fields(case, ["stride", "pad", "lhs_dilate", "rhs_dilate", "rhs_reversal"])
    taps, window = window_over(spatial, fields, least_pad=-(case % 2))
    feature_groups, batch_groups = turn([(1, 1), (2, 1), (1, 1), (1, 2)], case)
    batch, inputs, outputs = turn([(1, 2, 2), (2, 1, 2), (1, 1, 4)], case)
    if len(spatial) == 1:
        batch, inputs = 2, 2
    dtype = "c64" if case == 6 else turn(["f32", "s32", "f64"], case // 2)
    input_sizes = {"b": batch * batch_groups, "f": inputs * feature_groups, **dict(zip(axes, spatial, strict=True))}
    lhs, of_lhs = laid_out(dtype, input_sizes, "bf" + axes)
    rhs, of_rhs = laid_out(dtype, {"i": inputs, "o": outputs, **dict(zip(axes, taps, strict=True))}, "io" + axes)
    return one_op(
        "convolution",
        [lhs, rhs],
        window=window,
        dim_labels=f"{of_lhs}_{of_rhs}->{''.join(draw.sample('bf' + axes, 2 + len(axes)))}",
        feature_group_count=feature_groups if feature_groups > 1 else None,
        batch_group_count=batch_groups if batch_groups > 1 else None,
        operand_precision=["highest", "highest"] if case == 0 else None,
    ).roughly()


# Folds and sorting


def fold_of(case: int, shape: Sequence[int]) -> tuple[list[Array], str]:
    """The inputs, the init values and the region of a fold that gives one result in any order."""
    if case % 4 == 3:
        return [digits("f32", shape), digits("s16", shape), scalar("f32", -np.inf), scalar("s16", 0)], PAIR_FOLD
    if case % 4 == 1:
        return [digits("s32", shape), scalar("s32", 9)], region("f", "s32", "minimum")
    dtype = turn(CLASSES, case // 2)
    return [digits(dtype, shape), scalar(dtype, 0)], region("f", dtype, "add")


@table(12)
def reduce(case: int) -> Module:
    operands, fold = fold_of(case, shape_of(3, 18, least=2))
    return one_op("reduce", operands, f=fold, dimensions=draw.sample(range(3), turn([1, 2, 2, 1, 3, 0], case)))


def windows_shape(shape: Sequence[int], window: str) -> Sequence[int]:
    zeros = [np.zeros(shape, "f4"), scalar("f32", 0)]
    return list(one_op("reduce-window", zeros, f=region("f", "f32", "add"), window=window).evaluate()[0].shape)


def windows_folded(operands: Sequence[Array], fold: str, window: str) -> Module:
    if fold != PAIR_FOLD:
        return one_op("reduce-window", operands, f=fold, window=window)
    shape = windows_shape(operands[0].shape, window)
    result = f"({type_text('f32', shape)}, {type_text('s16', shape)})"
    return one_op("reduce-window", operands, result, fold, window=window)


@table(20)
def reduce_window(case: int) -> Module:
    shape = turn([[3, 4], [6], [2, 3, 2]], case)
    operands, fold = fold_of(case, shape)
    _, window = window_over(shape, window_fields(case, ["stride", "pad", "lhs_dilate", "rhs_dilate"]))
    return windows_folded(operands, fold, window)


@table(12)
def running_fold(case: int) -> Module:
    """The reduce-windows that cumsum and cummin become, along each dimension and from each end."""
    shape, axis = [2, 4, 2], case % 3
    operands, fold = fold_of(case, shape)
    reach = f"0_{shape[axis] - 1}" if case // 4 == 1 else f"{shape[axis] - 1}_0"
    sizes = "x".join(str(n if d == axis else 1) for d, n in enumerate(shape))
    padding = "x".join(reach if d == axis else "0_0" for d in range(3))
    return windows_folded(operands, fold, f"{{size={sizes} pad={padding}}}")


@table(10)
def select_and_scatter(case: int) -> Module:
    shape = turn([[4, 4], [7], [2, 3, 3]], case)
    _, window = window_over(shape, window_fields(case, ["stride", "pad"]))
    operand, init = distinct("f32", shape), scalar("f32", 0)
    module = Module(region("pick", "f32", "compare", turn(["GE", "LT"], case)), region("f", "f32", "add"))
    source = digits("f32", windows_shape(shape, window), 1, 9)
    module.add("select-and-scatter", [operand, source, init], window=window, select="pick", scatter="f")
    return module


@table(2)
def map_(case: int) -> Module:
    shape = shape_of(1 + case, least=2)
    operands = [digits("s32", shape), digits("s32", shape)]
    return one_op("map", operands, f=region("f", "s32", "subtract"), dimensions=list(range(len(shape))))


@table(8)
def sort(case: int) -> Module:
    shape = turn([[11], [5, 3], [2, 7], [2, 4, 3]], case)
    axis = int(np.argmax(shape))
    direction = turn(["LT", "GT", "LT"], case)
    if case < 3:
        return one_op("sort", [distinct("f32", shape)], f=region("f", "f32", "", direction), dimensions=[axis])
    by_key = (
        "f { a = s32[] parameter(0) b = s32[] parameter(1) x = s8[] parameter(2) y = s8[] parameter(3) "
        f"ROOT c = pred[] compare(a,b), direction={direction} }}"
    )
    operands = [digits("s32", shape, 0, 3), distinct("s8", shape)]
    return one_op("sort", operands, f=by_key, dimensions=[axis], is_stable="true")


@table(12)
def top_k(case: int) -> Module:
    dtype, shape = turn(["f32", "s32", "u8"], case), turn([[13], [2, 9], [2, 2, 5]], case // 2)
    k = turn([4, 1, 5, 2], case)
    result = f"({type_text(dtype, [*shape[:-1], k])}, {type_text('s32', [*shape[:-1], k])})"
    return one_op("topk", [digits(dtype, shape, -4, 4)], result, k=k, largest=word(case % 5 != 3))


@table(6)
def batch_norm(case: int) -> Module:
    shape, feature = [2, 3, 2], turn([1, 0, 2, 1], case)
    x, gradient = digits("f32", shape), digits("f32", shape)
    scale, offset, mean, variance = (digits("f32", [shape[feature]], 1, 9) for _ in range(4))
    opcode, operands = turn(
        [
            ("batch-norm-inference", [x, scale, offset, mean, variance]),
            ("batch-norm-training", [x, scale, offset]),
            ("batch-norm-grad", [x, scale, mean, variance, gradient]),
        ],
        case,
    )
    return one_op(opcode, operands, epsilon=0.25, feature_index=feature).roughly()


# Linear algebra and random bits


def positive_definite(dtype: str, batch: Sequence[int], n: int) -> Array:
    root = digits(dtype, [*batch, n, n], -2, 2)
    return root @ root.conj().swapaxes(-1, -2) + np.eye(n, dtype=root.dtype)


@table(4)
def cholesky(case: int) -> Module:
    """The other triangle of the result is the implementation's to choose, so it is cleared."""
    a, is_lower = positive_definite(turn(["f64", "c128"], case), [2], 3 - case % 2), bit(case, 1)
    module = Module()
    factor = module.add("cholesky", [a], lower=word(is_lower))
    ones = np.ones(a.shape, "?")
    module.add("select", [np.tril(ones) if is_lower else np.triu(ones), factor, np.zeros_like(a)])
    return module.roughly()


@table(24)
def triangular_solve(case: int) -> Module:
    transpose, is_left = turn(["NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"], case // 8), bit(case, 0)
    dtype = "c128" if transpose == "ADJOINT" else "f64"
    n, batch = 2 if transpose == "ADJOINT" else 3, [2] if case % 7 == 0 else []
    return one_op(
        "triangular-solve",
        [digits(dtype, [*batch, n, n], 1, 4), digits(dtype, [*batch, *([n, n - 1] if is_left else [n - 1, n])])],
        left_side=word(is_left),
        lower=word(bit(case, 1)),
        unit_diagonal=word(bit(case, 2)),
        transpose_a=transpose,
    ).roughly()


@table(16)
def fft(case: int) -> Module:
    kind = turn(["FFT", "IFFT", "RFFT", "IRFFT"], case)
    batch, lengths = turn([([2], [5]), ([], [3, 4]), ([2], [2, 3]), ([], [2, 2, 4])], case // 4)
    operand = digits("f64" if "R" in kind else "c128", batch + lengths, -4, 4)
    if kind == "IRFFT":
        # Only the spectrum of a real signal has one inverse that all agree on.
        operand = np.round(np.fft.rfftn(operand, axes=range(len(batch), operand.ndim)))
    return one_op("fft", [operand], fft_type=kind, fft_length=lengths).roughly()


def lapack_call(name: str, operands: Sequence[Array], results: Sequence[str], config: str = "") -> Module:
    """A routine's call as JAX writes it, on a batch of matrices. Where a result is marked "|...|", its signs are free
    and only its magnitudes are kept; where it is marked "-...", it is free and left out."""

    def layout(rank: int) -> str:
        return braces([1, 2, 0] if rank == 3 else reversed(range(rank)))

    module = Module()
    types = [text.strip("|-") for text in results]
    laid = [text + layout(text.count(",") + 1) for text in types]
    call = module.add(
        "custom-call",
        operands,
        f"({', '.join(laid)})" if len(laid) > 1 else laid[0],
        custom_call_target=f'"lapack_{name}_ffi"',
        operand_layout_constraints=[type_of(x) + layout(x.ndim) for x in operands],
        api_version="API_VERSION_TYPED_FFI",
        backend_config=f"{{{config}}}",
    )
    if len(laid) > 1:
        kept = []
        for i, text in enumerate(results):
            if not text.startswith("-"):
                value = module.add("get-tuple-element", [call], types[i], index=i)
                kept.append(module.add("abs", [value]) if text.startswith("|") else value)
        module.add("tuple", kept)
    return module.roughly()


def letters(**flags: str) -> str:
    return ", ".join(f"{name} = {ord(letter)} : ui8" for name, letter in flags.items())


@table(26)
def factorizations(case: int) -> Module:
    def f64(*shape: int) -> Array:
        return digits("f64", [2, *shape])

    tall, square, triangle = "f64[2,3,2]", "f64[2,3,3]", turn("LU", case)
    status, two, three = "s32[2]", "f64[2,2]", "f64[2,3]"
    reflectors, factors, flag = f64(3, 2) / 8, f64(2) / 4, bit(case, 0)
    symmetric = positive_definite("f64", [2], 3)
    rotation = f64(3, 3) + np.array([[0, 20, 0], [-20, 0, 0], [0, 0, 30]])
    wanted, unwanted = ("V", "N") if flag else ("N", "V")
    vectors = {"V": "|c128[2,3,3]|", "N": "-c128[2,3,3]"}
    calls: list[tuple[str, list[Array], list[str], str]] = [
        ("dgetrf", [f64(3, 2) if flag else f64(2, 3)], [tall if flag else "f64[2,2,3]", "s32[2,2]", status], ""),
        ("dpotrf", [symmetric], [square, status], letters(uplo=triangle)),
        ("dgeqrf", [f64(3, 2) if flag else f64(2, 3)], [tall if flag else "f64[2,2,3]", two], ""),
        ("dgeqp3", [f64(3, 3), np.array([[0, 0, 0], [0, 0, flag]], "i4")], [square, "s32[2,3]", three], ""),
        ("dorgqr", [reflectors, factors[:, : 1 + flag]], [tall], ""),
        ("dormqr", [reflectors, factors, f64(3, 2)], [tall], f"left = true, transpose = {word(flag)}"),
        ("dormqr", [reflectors, factors, f64(2, 3)], ["f64[2,2,3]"], f"left = false, transpose = {word(flag)}"),
        (
            "dgehrd",
            [np.triu(f64(4, 4)) + np.pad(f64(3, 3), [(0, 0), (flag, 1 - flag), (flag, 1 - flag)])],
            ["f64[2,4,4]", three, status],
            f"high = {3 + flag} : i32, low = {1 + flag} : i32",
        ),
        ("dsytrd", [f64(3, 3)], [square, three, two, two, status], letters(uplo=triangle)),
        ("dsyevd", [f64(3, 3)], [f"|{square}|", three, status], letters(mode="V", uplo=triangle)),
        (
            "dgesdd",
            [f64(3, 2)],
            [f"-{tall}", two, f"|{square if flag else tall}|", "|f64[2,2,2]|", status],
            letters(mode="A" if flag else "S"),
        ),
        (
            "dgeev",
            [np.triu(rotation)],
            [three, three, vectors[wanted], vectors[unwanted], status],
            letters(compute_left=wanted, compute_right=unwanted),
        ),
        ("dgtsv", [f64(3), 20 + f64(3), f64(3), f64(3, 2)], [f"-{three}"] * 3 + [tall, status], ""),
    ]
    return lapack_call(*calls[case // 2])


@table(16)
def rng_bit_generator(case: int) -> Module:
    algorithm = turn(["three_fry", "philox"], case)
    dtype = turn(["u32", "u8", "u64", "u16"], case // 2)
    shape = turn([[5], [3, 4], [3, 1, 1], [3, 5], [1, 3, 3], [2, 3], [3, 2, 2], []], case // 2)
    words = 3 if algorithm == "philox" and bit(case, 2) else 2
    state = np.array([draw.getrandbits(64) for _ in range(words)], "u8")
    result = f"({type_of(state)}, {type_text(dtype, shape)})"
    return one_op("rng-bit-generator", [state], result, algorithm=f"rng_{algorithm}")


@table(6)
def reduce_precision(case: int) -> Module:
    """Ties, and the numbers around each end of the narrower format's range."""
    exponent_bits, mantissa_bits = turn([(3, 1), (4, 2), (2, 0), (8, 2), (5, 23), (3, 3)], case)
    bias = min(2 ** (exponent_bits - 1) - 1, 15)
    scales = [2.0 ** (1 - bias), 2.0**-bias, 1, 2.0**bias, 2.0 ** (bias + 1)]
    values = [turn([1, -1], i) * scale * draw.choice(range(16, 32)) / 16 for i, scale in enumerate(scales * 2)]
    operand = np.array([*values, *scales, 1.25, 1.75, 1.125, 1.375], "f4")
    return one_op(
        "reduce-precision", [operand], type_of(operand), exponent_bits=exponent_bits, mantissa_bits=mantissa_bits
    )


# Collectives


@table(15)
def collectives(case: int) -> Module:
    """Each of four replicas takes its own operand from a table. The result is every replica's, one after another."""
    shape, axis = [2, 4], case // 5 % 2
    groups = turn([[[3, 0], [1, 2]], [[0, 2], [3, 1]], [[2, 0, 3, 1]]], case // 5)
    size = len(groups[0])
    if size > shape[axis]:
        axis = 1
    wider, narrower = list(shape), list(shape)
    wider[axis] *= size
    narrower[axis] //= size
    members = [braces(group) for group in groups]
    pairs = [braces(pair) for pair in zip(shuffled(4)[:3], shuffled(4)[:3], strict=True)]
    forms: list[tuple[str, list[int], dict[str, object]]] = [
        ("all-reduce", shape, {"replica_groups": members, "to_apply": "f"}),
        ("all-gather", wider, {"replica_groups": members, "dimensions": [axis]}),
        ("reduce-scatter", narrower, {"replica_groups": members, "dimensions": [axis], "to_apply": "f"}),
        ("all-to-all", shape, {"replica_groups": members, "dimensions": [axis]}),
        ("collective-permute", shape, {"source_target_pairs": pairs}),
    ]
    opcode, result, attributes = turn(forms, case)
    module = Module(*([region("f", "s32", "add")] if "to_apply" in attributes else []), replicas=4)
    starts = [module.add("replica-id", [], "u32[]"), scalar("u32", 0)]
    row = module.add("dynamic-slice", [distinct("s32", [4, 8]), *starts], "s32[1,8]", dynamic_slice_sizes=[1, 8])
    own = module.add(opcode, [module.add("reshape", [row], "s32[2,4]")], type_text("s32", result), **attributes)
    module.add("all-gather", [own], type_text("s32", [4 * result[0], result[1]]), dimensions=[0])
    return module


def main() -> None:
    print(f"/* Written by make_cases.py, with the results of XLA:CPU in JAX {jax.__version__}. Do not edit. */")
    for maker, count in TABLES:
        name = re.sub("_$", "", maker.__name__)
        draw.seed(name)
        print(f"\nXLA_CASES({name},")
        for case in range(count):
            module = maker(case)
            text = module.text().replace('"', '\\"')
            print(f'    {{"{text}", "{module.expected()}"}},', flush=True)
        print(")")


if __name__ == "__main__":
    main()
