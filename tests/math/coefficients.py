"""Derives the constants and polynomials of lib/math, and prints lib/math/coefficients.h (before clang-format)."""

from collections.abc import Callable, Iterable
from typing import Any

from mpmath import mp  # type: ignore[import-not-found, import-untyped, unused-ignore]

Real = Any  # an mpmath number
mp.prec = 300


def pair(value: Real) -> str:
    high = float(value)
    return f"{{{high!r}, {float(value - high)!r}}}"


def leading_bits(value: Real, bits: int) -> Real:
    with mp.workprec(bits):
        return +value


def scalar(name: str, value: Real) -> None:
    print(f"static const double {name} = {float(value)!r};")


def dd_scalar(name: str, value: Real) -> None:
    print(f"static const hlo_dd {name} = {pair(value)};")


def table(name: str, about: str, items: Iterable[str], element: str) -> None:
    print(f"\n/* {about} */\nstatic const {element} {name}[] = {{{', '.join(items)}}};")


def series(name: str, about: str, values: Iterable[Real]) -> None:
    table(name, about, (repr(float(value)) for value in values), "double")


def fit(name: str, about: str, function: Callable[[Real], Real], interval: tuple[Real, Real], terms: int) -> None:
    """Interpolates at Chebyshev nodes, which comes within a small factor of the minimax error."""
    nodes = [
        (sum(interval) + (interval[1] - interval[0]) * mp.cospi((k + mp.mpf(0.5)) / terms)) / 2 for k in range(terms)
    ]
    powers = mp.matrix([[node**k for k in range(terms)] for node in nodes])
    series(name, about, mp.lu_solve(powers, mp.matrix([function(node) for node in nodes])))


def of_square(function: Callable[[Real], Real]) -> Callable[[Real], Real]:
    return lambda square: function(mp.sqrt(square))


def atanh_tail(square: Real, first: int) -> Real:
    return mp.fsum(square**k / (2 * (first + k) + 1) for k in range(60))


def scaled_erfc(t: Real) -> Real:
    x = 4 * (1 + t) / (1 - t)
    return (1 + 2 * x) * mp.exp(x * x) * mp.erfc(x) - 1


def constants() -> None:
    dd_scalar("PI", mp.pi)
    dd_scalar("LN2", mp.ln2)
    dd_scalar("HALF_LN_2PI", mp.log(2 * mp.pi) / 2)
    dd_scalar("TWO_OVER_SQRT_PI", 2 / mp.sqrt(mp.pi))
    scalar("SQRT2", mp.sqrt(2))
    scalar("INVERSE_LN2", 1 / mp.ln2)
    scalar("TWO_OVER_PI", 2 / mp.pi)
    print(
        "\n/* Constants in parts. All but the last have 33 bits, so their products with 20-bit integers are exact. */"
    )
    for name, rest, parts in ("LN2", +mp.ln2, ["HIGH"]), ("HALF_PI", mp.pi / 2, ["HIGH", "MIDDLE"]):
        for part in parts:
            scalar(f"{name}_{part}", leading_bits(rest, 33))
            rest -= leading_bits(rest, 33)
        scalar(f"{name}_LOW", rest)
    with mp.workprec(1300):
        words = [f"0x{int(mp.ldexp(2 / mp.pi, 32 * k)) % 2**32:08x}" for k in range(-1, 38)]
    table("TWO_OVER_PI_BITS", "64 zeros, then the binary fraction of 2 / pi.", words, "uint32_t")


def elementary() -> None:
    fit("EXP_TAIL", "(exp(r) - 1 - r - r^2 / 2) / r^3 in r, for |r| <= ln(2) / 2.",
        lambda r: (mp.expm1(r) - r - r * r / 2) / r**3, (-0.3467, 0.3467), 10)  # fmt: skip
    fit("LOG_TAIL", "2 (atanh(s) - s) / s^3 in s^2, for |s| <= 0.172.", lambda z: 2 * atanh_tail(z, 1), (0, 0.0295), 8)
    table("ATANH_HEAD", "The Taylor series of atanh(s) / s in s^2: the first terms in full, then the rest.",
          (pair(mp.mpf(1) / k) for k in (1, 3, 5)), "hlo_dd")  # fmt: skip
    series("ATANH_TAIL", "1 / 7, 1 / 9 and so on.", (mp.mpf(1) / k for k in range(7, 29, 2)))
    table("ATAN_OF_QUARTERS", "atan(k / 4).", (pair(mp.atan(k / 4)) for k in range(5)), "hlo_dd")
    fit("SIN_TAIL", "(sin(r) - r) / r^3 in r^2, for |r| <= pi / 4.",
        of_square(lambda r: (mp.sin(r) - r) / r**3), (0, 0.617), 7)  # fmt: skip
    fit("COS_TAIL", "(cos(r) - 1 + r^2 / 2) / r^4 in r^2, for |r| <= pi / 4.",
        of_square(lambda r: (mp.cos(r) - 1 + r * r / 2) / r**4), (0, 0.617), 6)  # fmt: skip


def error_functions() -> None:
    fit("ERF_TAIL", "(erf(x) - 2 x / sqrt(pi)) / x^3 in x^2, for |x| <= 1/2.",
        of_square(lambda x: (mp.erf(x) - 2 * x / mp.sqrt(mp.pi)) / x**3), (0, 0.25), 9)  # fmt: skip
    fit("SCALED_ERFC", "(1 + 2 x) exp(x^2) erfc(x) - 1 in (x - 4) / (x + 4), for 1/2 <= x <= 28.",
        scaled_erfc, (-0.7778, 0.75), 23)  # fmt: skip
    fit("ERF_INV_GUESS", "erf_inv(y) / s in s - 3, where s^2 = -log(1 - y^2), to seven digits.",
        lambda t: mp.erfinv(mp.sqrt(-mp.expm1(-((t + 3) ** 2)))) / (t + 3), (-3, 3.01), 22)  # fmt: skip


def gamma_functions() -> None:
    bernoulli = {n: mp.bernoulli(n) for n in range(2, 26, 2)}
    series("STIRLING_TAIL", "B(n) / (n (n - 1)) for n = 4, 6, ..., where B(n) is a Bernoulli number.",
           (bernoulli[n] / (n * (n - 1)) for n in range(4, 22, 2)))  # fmt: skip
    series("DIGAMMA_TAIL", "B(n) / n for n = 4, 6, ...", (bernoulli[n] / n for n in range(4, 22, 2)))
    series("EULER_MACLAURIN", "B(n) / n! for n = 2, 4, ...", (b / mp.factorial(n) for n, b in bernoulli.items()))
    root = mp.findroot(mp.digamma, 1.46)
    for name, zero, order in ("LGAMMA_AT_1", 1, -1), ("LGAMMA_AT_2", 2, -1), ("DIGAMMA_AT_ROOT", root, 0):
        terms = [mp.psi(order + k, zero) / mp.factorial(k) for k in range(1, 10)]
        tail = ", ".join(repr(float(term)) for term in terms[1:])
        print(f"\nstatic const hlo_series_at_zero {name} = {{{pair(zero)}, {pair(terms[0])}, {{{tail}}}}};")


def main() -> None:
    print("""/* Written by tests/math/coefficients.py: change that, not this file. Polynomials ascend in degree. */
#ifndef HLO_MATH_COEFFICIENTS_H
#define HLO_MATH_COEFFICIENTS_H

#include "math/double_double.h"

/* The Taylor series slope * d + d^2 * tail(d) of a function around one of its zeros, where d = x - zero. */
typedef struct { hlo_dd zero, slope; double tail[8]; } hlo_series_at_zero;
""")
    constants()
    elementary()
    error_functions()
    gamma_functions()
    print("\n#endif")


if __name__ == "__main__":
    main()
