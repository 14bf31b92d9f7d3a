"""Measures lib/math and prints the tables of docs/accuracy.md. Fails if a function exceeds its bound.

Usage: accuracy.py SHARED_OBJECT [FUNCTION...]
"""

import ctypes
import math
import random
import struct
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from mpmath import mp  # type: ignore[import-not-found, import-untyped, unused-ignore]
from reference import COMPLEX, REAL, Function, Number, exact_value

REAL_SAMPLES, COMPLEX_SAMPLES = 8000, 1200
SLOW_ORACLES = {"zeta", "polygamma", "erf_inv", "bessel_i1e"}
F32_STRIDE = 32749  # a prime, so that the low bits vary too
NARROW_BOUND = 0.501


@dataclass(frozen=True)
class Format:
    precision: int
    max_exponent: int

    def round(self, x: float) -> float:
        return ctypes.c_float(x).value if self is F32 else x

    def ulps(self, got: float, exact: Number, floor: Number = 0) -> float:
        """The error in units of the last place of `exact`, or of `floor` if that is larger."""
        if math.isnan(got) or math.isnan(exact):
            return 0 if math.isnan(got) and math.isnan(exact) else math.inf
        if math.isinf(got) or math.isinf(exact):
            return 0 if got == self.round(float(exact)) else math.inf
        exponent = math.frexp(max(abs(exact), floor, 2.0 ** (1 - self.max_exponent)))[1]
        return abs(float((got - exact) / 2.0 ** (exponent - self.precision)))


F32, F64 = Format(24, 127), Format(53, 1023)


class Pair(ctypes.Structure):
    _fields_ = (("re", ctypes.c_double), ("im", ctypes.c_double))


def any_magnitude(rng: random.Random, fmt: Format) -> float:
    exponent = rng.randint(2 - fmt.max_exponent - fmt.precision, fmt.max_exponent)
    return math.ldexp(rng.choice((-1, 1)) * rng.uniform(1, 1.999), exponent)


def real_sample(rng: random.Random, fmt: Format, function: Function, center: float) -> float:
    nudge = rng.uniform(-1, 1) * 2.0 ** -rng.randint(0, fmt.precision)
    choices = any_magnitude(rng, fmt), center + nudge, rng.uniform(-1, 1) * function.span, rng.uniform(-2, 2), nudge
    return fmt.round(rng.choice(choices))


def real_arguments(rng: random.Random, fmt: Format, function: Function) -> list[complex]:
    xs = [real_sample(rng, fmt, function, rng.choice(function.hard).real) for _ in range(function.arity)]
    if function.name == "pow" and abs(xs[0]) != 1 and rng.random() < 0.5:  # a result anywhere in range
        xs = [abs(xs[0]), fmt.round(rng.uniform(-1.05, 1) * fmt.max_exponent / math.log2(abs(xs[0])))]
    if function.name in ("zeta", "polygamma"):
        q = fmt.round(rng.choice((rng.uniform(-40, 40), 2 ** rng.uniform(-20, 20))))
        whole = q < 0 or function.name == "polygamma"
        xs = [float(rng.randint(2, 30)) if whole else fmt.round(1 + 2 ** rng.uniform(-20, 5)), q]
    return list(xs)


def complex_arguments(rng: random.Random, fmt: Format, function: Function) -> list[complex]:
    zs = [
        complex(real_sample(rng, fmt, function, center.real), real_sample(rng, fmt, function, center.imag))
        for center in rng.choices(function.hard, k=function.arity)
    ]
    if function.name == "cpow":  # the error of the angle grows with the exponent
        zs[1] = complex(fmt.round(rng.uniform(-10, 10)), fmt.round(rng.uniform(-10, 10)))
    return zs


def cancellation_floor(function: Function, arguments: list[complex], exact: Number) -> Number:
    """Where a sum cancels, an f64 error is measured in ulps of at least this. docs/accuracy.md lists the places."""
    x = arguments[0].real
    if function.name in ("cexpm1", "clogistic", "cpow"):
        return min(abs(exact), sys.float_info.max)
    if function.name == "digamma" and x < -32:
        return math.log(-x)
    return 2.0**-12 if function.name in ("lgamma", "digamma") and x < 0 else 0


def real_errors(call: Callable[..., float], function: Function, fmt: Format) -> Iterator[tuple[float, object]]:
    rng = random.Random(function.name)
    for _ in range(REAL_SAMPLES // (8 if function.name in SLOW_ORACLES else 1)):
        xs = real_arguments(rng, fmt, function)
        got, exact = fmt.round(call(*xs)), exact_value(function, xs)
        if mp.isnan(exact) and math.isinf(got):
            continue  # a pole: the unit tests fix its value
        yield fmt.ulps(got, exact, cancellation_floor(function, xs, exact) if fmt is F64 else 0), xs


def dense_errors(call: Callable[..., float], function: Function) -> Iterator[tuple[float, object]]:
    """Strides through all f32 values, against the host's double function, which has 29 bits to spare."""
    oracle = getattr(math, function.name, None)
    if oracle is None or function.arity != 1:
        return
    for bits in (*range(0, 2**32, F32_STRIDE), 1, 0x80000000, 0x7F7FFFFF, 0x7F800000, 0xFF800000):
        (x,) = struct.unpack("f", struct.pack("I", bits))
        got = F32.round(call(x))
        try:
            yield F32.ulps(got, oracle(x)), x
        except (ValueError, OverflowError):
            yield (math.inf if math.isfinite(got) else 0), x


def complex_errors(call: Callable[..., Pair], function: Function, fmt: Format) -> Iterator[tuple[float, object]]:
    rng = random.Random(function.name)
    for _ in range(COMPLEX_SAMPLES):
        zs = complex_arguments(rng, fmt, function)
        if any(z.real == 0 or z.imag == 0 for z in zs):
            continue  # mpmath has no signed zero: the unit tests cover the axes
        got, exact = call(*(Pair(z.real, z.imag) for z in zs)), exact_value(function, zs)
        floor = cancellation_floor(function, zs, exact) if fmt is F64 else 0
        yield fmt.ulps(fmt.round(got.re), exact.real, floor), zs
        yield fmt.ulps(fmt.round(got.im), exact.imag, floor), zs


def measure(library: ctypes.CDLL, function: Function) -> bool:
    """Prints one row, and says whether it is within bounds."""
    call = getattr(library, f"hlo_{function.name}")
    call.restype = Pair if function in COMPLEX else ctypes.c_double
    call.argtypes = [call.restype] * function.arity
    if function in COMPLEX:
        sweeps = [list(complex_errors(call, function, fmt)) for fmt in (F32, F64)]
    else:
        sweeps = [list(real_errors(call, function, fmt)) for fmt in (F32, F64)]
        sweeps[0] += dense_errors(call, function)
    worst = [max(sweep, key=lambda sample: sample[0]) for sweep in sweeps]
    print(f"| `{function.name}` | {worst[0][0]:.2f} | {worst[1][0]:.2f} | {function.bound:g} |", flush=True)
    beyond = [sample for sample, bound in zip(worst, (NARROW_BOUND, function.bound), strict=True) if sample[0] > bound]
    for error, where in beyond:
        print(f"{function.name} is off by {error:.3f} ulps at {where}", file=sys.stderr)
    return not beyond


def main() -> int:
    library, chosen = ctypes.CDLL(sys.argv[1]), sys.argv[2:]
    verdicts: list[bool] = []
    for functions, narrow, wide in (REAL, "f32", "f64"), (COMPLEX, "c64", "c128"):
        print(f"\n| Function | {narrow} | {wide} | {wide} bound |\n|---|---|---|---|")
        verdicts += [measure(library, function) for function in functions if not chosen or function.name in chosen]
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
