"""Writes small networks with seeded random weights, as StableHLO. Needs nothing but Python.

    python3 networks.py NAME FORM > module.mlir

The first four have the architectures of MLPerf Tiny. The forms are f32; int8, with s32 sums that a float multiplier
brings back to s8, as one writes it in JAX; quant, the same in !quant.uniform types; and zeros, which is quant with zero
points, as TensorFlow Lite has them.
"""

from __future__ import annotations

import math
import random
import struct
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass

FORMS = ("f32", "int8", "quant", "zeros")
# The standard deviation of the weights, which are uniform from -127 to 127.
WEIGHT_SPREAD = 73
LARGEST_BIAS = 2000

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: Shape
    element: str
    scale: float = 1
    zero: int = 0

    @property
    def type(self) -> str:
        return type_of(self.shape, self.element)


def type_of(shape: Shape, element: str) -> str:
    return "tensor<" + "".join(f"{size}x" for size in shape) + element + ">"


def listed(numbers: Sequence[object]) -> str:
    return ", ".join(map(str, numbers))


def per_axis(storage: str, axis: int, scales: Sequence[float]) -> str:
    return f"!quant.uniform<{storage}:f32:{axis}, {{{listed([f'{scale:.9e}' for scale in scales])}}}>"


class Network:
    """Each layer takes a tensor with its channels last, and gives one."""

    def __init__(self, form: str, *shape: int) -> None:
        self.form = form
        self.has_quantized_types = form in ("quant", "zeros")
        self.random = random.Random(0)
        self.lines: list[str] = []
        self.parameter_bytes = 0
        self.input = self.activation("%x", shape, relu=False)

    def activation(self, name: str, shape: Shape, relu: bool) -> Tensor:
        """Scales are powers of two, so that a product's scale is exactly that of its factors."""
        scale, zero = 2.0 ** -self.random.randint(4, 6), self.random.randint(-20, 20)
        if self.form != "zeros":
            zero = 0
        elif relu:
            zero = -128
        element = {"f32": "f32", "int8": "i8"}.get(self.form, f"!quant.uniform<i8:f32, {scale:.9e}:{zero}>")
        return Tensor(name, shape, element, scale, zero)

    def op(self, name: str, operands: Sequence[Tensor], shape: Shape, element: str, attributes: str = "") -> Tensor:
        result = Tensor(f"%{len(self.lines)}", shape, element)
        names, types = listed([x.name for x in operands]), listed([x.type for x in operands])
        self.lines.append(f'{result.name} = "stablehlo.{name}"({names}) {attributes} : ({types}) -> {result.type}')
        return result

    def constant(self, code: str, numbers: Sequence[float], shape: Shape, element: str) -> Tensor:
        """`code` is the struct module's for what is stored."""
        data = struct.pack(f"<{len(numbers)}{code}", *numbers)
        stored = type_of(shape, {"b": "i8", "i": "i32", "f": "f32"}[code])
        return self.op("constant", [], shape, element, f'{{value = dense<"0x{data.hex()}"> : {stored}}}')

    def apply(self, name: str, x: Tensor, code: str, numbers: Sequence[float]) -> Tensor:
        """The op's second operand is one number, or one for each channel."""
        is_one = len(numbers) == 1
        element = x.element.replace(f":f32:{len(x.shape) - 1},", ":f32:0,")
        small = self.constant(code, numbers, () if is_one else (len(numbers),), element)
        along = "{broadcast_dimensions = array<i64" + (">}" if is_one else f": {len(x.shape) - 1}>}}")
        return self.op(name, [x, self.op("broadcast_in_dim", [small], x.shape, x.element, along)], x.shape, x.element)

    def convert(self, x: Tensor, element: str) -> Tensor:
        return self.op("convert", [x], x.shape, element)

    def finish(self, y: Tensor, result: Tensor, relu: bool) -> Tensor:
        """Brings floats, or any quantized tensor, to the type of `result`."""
        if self.form == "int8":
            y = self.op("round_nearest_even", [y], y.shape, "f32")
            y = self.apply("minimum", self.apply("maximum", y, "f", [0 if relu else -128]), "f", [127])
            y = self.convert(y, "i8")
        elif y.element != result.element:
            y = self.op("uniform_quantize", [y], y.shape, result.element)
        if relu and self.form in ("f32", "quant"):
            y = self.apply("maximum", y, "f" if self.form == "f32" else "b", [0])
        return Tensor(y.name, y.shape, result.element, result.scale, result.zero)

    def product(self, name: str, attributes: str, x: Tensor, weights: Shape, shape: Shape, relu: bool) -> Tensor:
        outputs, count = weights[-1], math.prod(weights)
        result = self.activation("", shape, relu)
        integers = self.random.choices(range(-127, 128), k=count)
        biases = self.random.choices(range(-LARGEST_BIAS, LARGEST_BIAS), k=outputs)
        # These keep the activations about as large from layer to layer.
        usual = math.sqrt(2 * outputs / count) / WEIGHT_SPREAD
        multipliers = [usual * self.random.uniform(0.7, 1.3) for _ in range(outputs)]
        self.parameter_bytes += count + 8 * outputs
        if self.form == "f32":
            floats = [weight * multipliers[i % outputs] for i, weight in enumerate(integers)]
            y = self.op(name, [x, self.constant("f", floats, weights, "f32")], shape, "f32", attributes)
            return self.finish(self.apply("add", y, "f", [bias / LARGEST_BIAS for bias in biases]), result, relu)

        weight_type, sum_type = "i8", "i32"
        if self.has_quantized_types:
            sum_scales = [multiplier * result.scale for multiplier in multipliers]
            weight_type = per_axis("i8", len(weights) - 1, [scale / x.scale for scale in sum_scales])
            sum_type = per_axis("i32", len(shape) - 1, sum_scales)
        y = self.op(name, [x, self.constant("b", integers, weights, weight_type)], shape, sum_type, attributes)
        y = self.apply("add", y, "i", biases)
        if self.form == "int8":
            y = self.apply("multiply", self.convert(y, "f32"), "f", multipliers)
        return self.finish(y, result, relu)

    def conv(
        self, x: Tensor, outputs: int, window: Shape, stride: int = 1, relu: bool = True, groups: int = 1
    ) -> Tensor:
        """Pads so that each side shrinks by the stride alone."""
        sides = [-(-side // stride) for side in x.shape[1:-1]]
        totals = [
            max((new - 1) * stride + size - old, 0) for new, size, old in zip(sides, window, x.shape[1:-1], strict=True)
        ]
        spatial = listed(range(len(window)))
        attributes = (
            f"{{dimension_numbers = #stablehlo.conv<[b, {spatial}, f]x[{spatial}, i, o]->[b, {spatial}, f]>, "
            f"window_strides = array<i64: {listed([stride] * len(window))}>, "
            f"padding = dense<{[[total // 2, total - total // 2] for total in totals]}> : tensor<{len(window)}x2xi64>, "
            f"feature_group_count = {groups} : i64, batch_group_count = 1 : i64}}"
        )
        weights = (*window, x.shape[-1] // groups, outputs)
        return self.product("convolution", attributes, x, weights, (1, *sides, outputs), relu)

    def separable(self, x: Tensor, outputs: int, stride: int = 1, window: Shape = (3, 3)) -> Tensor:
        x = self.conv(x, x.shape[-1], window, stride, groups=x.shape[-1])
        return self.conv(x, outputs, (1,) * len(window))

    def dense(self, x: Tensor, outputs: int, relu: bool = True) -> Tensor:
        numbers = "#stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>"
        attributes = f"{{dot_dimension_numbers = {numbers}}}"
        return self.product("dot_general", attributes, x, (x.shape[-1], outputs), (1, outputs), relu)

    def add(self, a: Tensor, b: Tensor) -> Tensor:
        result = self.activation("", a.shape, relu=True)
        if self.form == "int8":
            a, b = (self.apply("multiply", self.convert(x, "f32"), "f", [self.random.uniform(0.5, 1)]) for x in (a, b))
        return self.finish(
            self.op("add", [a, b], a.shape, "f32" if self.form == "int8" else result.element), result, True
        )

    def fold(self, name: str, combiner: str, x: Tensor, start: Tensor, shape: Shape, attributes: str) -> Tensor:
        scalar = start.type
        region = f"^bb0(%a: {scalar}, %b: {scalar}): %c = stablehlo.{combiner} %a, %b : {scalar} stablehlo.return %c"
        return self.op(name, [x, start], shape, x.element, f"({{ {region} : {scalar} }}) {attributes}")

    def halve(self, x: Tensor) -> Tensor:
        """Keeps the largest of each two neighbours, along every side."""
        code, least = ("f", -math.inf) if self.form == "f32" else ("b", -128)
        start = self.constant(code, [least], (), x.element)
        window = f"array<i64: {listed([1, *[2] * (len(x.shape) - 2), 1])}>"
        shape = (1, *(side // 2 for side in x.shape[1:-1]), x.shape[-1])
        y = self.fold(
            "reduce_window", "maximum", x, start, shape, f"{{window_dimensions = {window}, window_strides = {window}}}"
        )
        return Tensor(y.name, y.shape, x.element, x.scale, x.zero)

    def classify(self, x: Tensor, classes: int) -> Tensor:
        """Takes each channel's mean, and ends with a dense layer."""
        terms = x
        if self.has_quantized_types:
            terms = self.op("uniform_dequantize", [x], x.shape, "f32")
        elif self.form == "int8":
            terms = self.convert(x, "i32")
        zero = self.constant("i" if self.form == "int8" else "f", [0], (), terms.element)
        sides = f"{{dimensions = array<i64: {listed(range(1, len(x.shape) - 1))}>}}"
        sums = self.fold("reduce", "add", terms, zero, (1, x.shape[-1]), sides)
        means = self.apply("divide", self.convert(sums, "f32"), "f", [math.prod(x.shape[1:-1])])
        return self.dense(self.finish(means, x, relu=False), classes, relu=False)

    def module(self, result: Tensor) -> str:
        body = "".join(f"  {line}\n" for line in [*self.lines, f"return {result.name} : {result.type}"])
        return f"func.func @main(%x: {self.input.type}) -> {result.type} {{\n{body}}}\n"


def ds_cnn(net: Network) -> Tensor:
    x = net.conv(net.input, 64, (10, 4), 2)
    for _ in range(4):
        x = net.separable(x, 64)
    return net.classify(x, 12)


def mobilenet(net: Network) -> Tensor:
    x = net.conv(net.input, 8, (3, 3), 2)
    for outputs in (16, 32, 32, 64, 64, 128, 128, 128, 128, 128, 128, 256, 256):
        x = net.separable(x, outputs, 2 if outputs > max(x.shape[-1], 16) else 1)
    return net.classify(x, 2)


def resnet8(net: Network) -> Tensor:
    x = net.conv(net.input, 16, (3, 3))
    for outputs, stride in ((16, 1), (32, 2), (64, 2)):
        branch = net.conv(net.conv(x, outputs, (3, 3), stride), outputs, (3, 3), relu=False)
        x = net.add(branch, x if stride == 1 else net.conv(x, outputs, (1, 1), stride, relu=False))
    return net.classify(x, 10)


def autoencoder(net: Network) -> Tensor:
    x = net.input
    for outputs in (128, 128, 128, 128, 8, 128, 128, 128, 128):
        x = net.dense(x, outputs)
    return net.dense(x, 640, relu=False)


def odd_channels(net: Network) -> Tensor:
    """No count of channels is a multiple of two."""
    x = net.halve(net.conv(net.input, 11, (5, 5)))
    x = net.separable(x, 23, window=(5, 5))
    x = net.add(x, net.conv(x, 23, (3, 3), relu=False))
    return net.dense(net.classify(net.separable(x, 37, 2), 19), 7, relu=False)


def one_dimension(net: Network) -> Tensor:
    """Reads the six axes of a motion sensor."""
    x = net.halve(net.conv(net.input, 24, (9,)))
    x = net.separable(x, 36, window=(7,))
    x = net.conv(net.separable(x, 36, 2, window=(5,)), 50, (3,))
    return net.classify(x, 6)


# Each network's layers, and the shape of its input.
NETWORKS: dict[str, tuple[Callable[[Network], Tensor], Shape]] = {
    "ds_cnn": (ds_cnn, (1, 49, 10, 1)),
    "mobilenet": (mobilenet, (1, 96, 96, 3)),
    "resnet8": (resnet8, (1, 32, 32, 3)),
    "autoencoder": (autoencoder, (1, 640)),
    "odd_channels": (odd_channels, (1, 27, 21, 3)),
    "one_dimension": (one_dimension, (1, 128, 6)),
}


def generate(name: str, form: str) -> tuple[str, int]:
    """Gives the module, and the bytes of its weights, biases and scales as integers and f32."""
    layers, shape = NETWORKS[name]
    net = Network(form, *shape)
    return net.module(layers(net)), net.parameter_bytes


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in NETWORKS or sys.argv[2] not in FORMS:
        sys.exit(f"{__doc__}\nThe names are {listed(list(NETWORKS))}.")
    print(generate(sys.argv[1], sys.argv[2])[0], end="")
