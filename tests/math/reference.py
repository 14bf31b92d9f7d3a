"""What each function of lib/math should return, in mpmath, and where it is hard."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mpmath import mp  # type: ignore[import-not-found, import-untyped, unused-ignore]

Number = Any  # an mpmath number, real or complex


@dataclass(frozen=True)
class Function:
    """`bound` is the promised f64 error in ulps. Samples crowd around `hard` and spread over +-`span`."""

    name: str
    exact: Callable[..., Number]
    bound: float = 1
    span: float = 10
    hard: tuple[complex, ...] = (1, -1)
    arity: int = 1


def saturating(function: Callable[[Number], Number]) -> Callable[[Number], Number]:
    """Spares mpmath the arguments at which a real function has long since overflowed or levelled off."""
    return lambda x: function(max(-2000, min(2000, x)))


def power(x: Number, y: Number) -> Number:
    if x < 0 and y != mp.floor(y):
        return mp.nan
    return mp.exp(max(-2000, min(2000, y * mp.log(abs(x))))) * (-1 if x < 0 and y % 2 else 1)


def hurwitz_zeta(s: Number, q: Number) -> Number:
    """mpmath bounds the absolute error of zeta, so a tiny result needs more bits."""
    with mp.extraprec(int(s * mp.log(2 + abs(q), 2))):
        count = max(0, int(mp.ceil(-q)))
        return mp.fsum((q + k) ** -s for k in range(count)) + mp.zeta(s, q + count)


def digamma(x: Number) -> Number:
    return mp.digamma(x) if x > 0 else mp.digamma(1 - x) - mp.pi * mp.cospi(x) / mp.sinpi(x)


QUARTER_TURNS = tuple(k * math.pi / 2 for k in (1, 2, 3, -7, 1001, 600001, 10**9))
AXES = (1, -1, 1j, -1j, 0.6 + 0.8j)

REAL = [
    Function("exp", saturating(mp.exp), span=750),
    Function("expm1", saturating(mp.expm1), span=40, hard=(0.35, -0.35, 709)),
    Function("log", mp.log, hard=(1, 0.707, 1.414)),
    Function("log1p", mp.log1p, hard=(-1, -0.293, 0.414)),
    Function("logistic", saturating(lambda x: 1 / (1 + mp.exp(-x))), span=100, hard=(-740,)),
    Function("pow", power, span=140, arity=2),
    Function("cbrt", lambda x: mp.sign(x) * mp.cbrt(abs(x))),
    Function("rsqrt", lambda x: 1 / mp.sqrt(x)),
    Function("hypot", mp.hypot, arity=2),
    Function("sin", mp.sin, hard=QUARTER_TURNS),
    Function("cos", mp.cos, hard=QUARTER_TURNS),
    Function("tan", mp.tan, 1.5, hard=QUARTER_TURNS),
    Function("asin", mp.asin, span=1),
    Function("acos", mp.acos, span=1),
    Function("atan", mp.atan),
    Function("atan2", mp.atan2, arity=2),
    Function("sinpi", mp.sinpi),
    Function("cospi", mp.cospi, hard=(0.5, -1.5)),
    Function("sinh", saturating(mp.sinh), span=40, hard=(710,)),
    Function("cosh", saturating(mp.cosh), span=40, hard=(710,)),
    Function("tanh", saturating(mp.tanh), span=21),
    Function("asinh", mp.asinh),
    Function("acosh", mp.acosh),
    Function("atanh", mp.atanh, span=1),
    Function("erf", saturating(mp.erf), span=6, hard=(0.5,)),
    Function("erfc", saturating(mp.erfc), 1.5, span=28, hard=(0.5,)),
    Function("erf_inv", mp.erfinv, 1.5, span=1),
    Function("lgamma", lambda x: mp.loggamma(x).real, span=50, hard=(1, 2, -3, -2.457024738220801, -3.14358088834998)),
    Function("digamma", digamma, 1.5, 50, hard=(1.4616321449683622, -0.5040830082644554, -1.5734984731623904)),
    Function("polygamma", lambda n, x: (-1) ** (n + 1) * mp.factorial(n) * hurwitz_zeta(n + 1, x), 2, 40, arity=2),
    Function("zeta", hurwitz_zeta, 2, 40, arity=2),
    Function("bessel_i1e", lambda x: mp.besseli(1, x) * mp.exp(-abs(x)), span=50, hard=(24,)),
]

COMPLEX = [
    Function(name, exact, 2, hard=AXES, arity=arity)
    for arity, functions in {
        1: {
            "csign": mp.sign,
            "csquare": lambda z: z * z,
            "csqrt": mp.sqrt,
            "crsqrt": lambda z: 1 / mp.sqrt(z),
            "ccbrt": mp.cbrt,
            "cexp": mp.exp,
            "cexpm1": lambda z: mp.exp(z) - 1,
            "clog": mp.log,
            "clog1p": lambda z: mp.log(1 + z),
            "clogistic": lambda z: 1 / (1 + mp.exp(-z)),
            "csin": mp.sin,
            "ccos": mp.cos,
            "ctan": mp.tan,
            "casin": mp.asin,
            "cacos": mp.acos,
            "catan": mp.atan,
            "csinh": mp.sinh,
            "ccosh": mp.cosh,
            "ctanh": mp.tanh,
            "casinh": mp.asinh,
            "cacosh": mp.acosh,
            "catanh": mp.atanh,
        },
        2: {
            "cdiv": lambda a, b: a / b,
            "cpow": lambda a, b: mp.exp(b * mp.log(a)),
            "catan2": lambda y, x: -mp.j * mp.log((x + mp.j * y) / mp.sqrt(x * x + y * y)),
        },
    }.items()
    for name, exact in functions.items()
]


def exact_value(function: Function, arguments: list[complex]) -> Number:
    """NaN outside the domain and at poles. A small part beside a large one needs as many more bits as they differ."""
    is_complex = isinstance(arguments[0], complex)
    reach = max(abs(math.frexp(part)[1]) for z in arguments for part in (z.real, z.imag))
    with mp.workprec(160 + 4 * reach if is_complex else 120):
        try:
            value = function.exact(*map(mp.mpmathify, arguments))
        except (ValueError, ZeroDivisionError):
            return mp.nan
    return value if is_complex or not value.imag else mp.nan
