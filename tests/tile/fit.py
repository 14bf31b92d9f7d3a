"""Writes lib/tile/micro/fits.h: the polynomials of the vector functions that are no Taylor series. Needs mpmath."""

from collections.abc import Callable

import mpmath as mp

mp.mp.dps = 60
Function = Callable[[mp.mpf], mp.mpf]


def literal(x: mp.mpf, is_double: bool) -> str:
    if is_double:
        return float(x).hex()
    with mp.workprec(24):
        mantissa, exponent = float(+x).hex().split("p")
    return f"{mantissa.rstrip('0')}p{exponent}"


def define(name: str, about: str, lists: dict[str, list[mp.mpf]]) -> None:
    print(f"/* {about} */")
    for kind, numbers in lists.items():
        print(f"#define {name}_{kind} {', '.join(literal(x, kind == 'f64') for x in numbers)}")
    print()


def fit(function: Function, low: float, high: float, terms: int) -> list[mp.mpf]:
    """Interpolates at Chebyshev's nodes, which comes close to the least worst error. The constant term is first."""
    return list(reversed(mp.chebyfit(function, [low, high], terms)))


def atan_tail(square: mp.mpf) -> mp.mpf:
    return (mp.atan(mp.sqrt(square)) / mp.sqrt(square) - 1) / square


def erf_tail(square: mp.mpf) -> mp.mpf:
    return mp.erf(mp.sqrt(square)) / mp.sqrt(square) - 1


def fit_erfc(centre: int, limit: float, terms: int) -> list[mp.mpf]:
    def scaled(t: mp.mpf) -> mp.mpf:
        x = centre * (1 + t) / (1 - t)
        return mp.erfc(x) * mp.exp(x * x) * (x + centre)

    return fit(scaled, -1, (limit - centre) / (limit + centre), terms)


def erf_inv_ratio(w: mp.mpf) -> mp.mpf:
    x = mp.sqrt(1 - mp.exp(-w))
    return mp.erfinv(x) / x


def bessel_ratio(square: mp.mpf) -> mp.mpf:
    return mp.besseli(1, mp.sqrt(square)) / mp.sqrt(square)


def bessel_tail(t: mp.mpf) -> mp.mpf:
    x = 16 / (t + 1)
    return mp.besseli(1, x) * mp.exp(-x) * mp.sqrt(x)


def half_pi_in_parts(last_places: list[int]) -> list[mp.mpf]:
    """Each part but the last ends at the given place after the binary point."""
    parts: list[mp.mpf] = []
    for place in last_places:
        parts.append(mp.floor((mp.pi / 2 - mp.fsum(parts)) * 2**place) / 2**place)
    return [*parts, mp.pi / 2 - mp.fsum(parts)]


def main() -> None:
    print("/* Written by tests/tile/fit.py. Each list of coefficients starts with the constant term. */")
    print("#ifndef HLO_TILE_MICRO_FITS_H\n#define HLO_TILE_MICRO_FITS_H\n")
    define(
        "HALF_PI",
        "pi / 2 as a sum. All parts but the last have so few bits that their products with a quadrant's number "
        "are exact.",
        {"f32": half_pi_in_parts([11, 23, 35]), "f64": half_pi_in_parts([30, 53, 85])},
    )
    define(
        "ATAN",
        "(atan(x) / x - 1) / x^2 in x^2, up to x = tan(pi / 8).",
        {"f32": fit(atan_tail, 0, 0.1716, 5), "f64": fit(atan_tail, 0, 0.1716, 11)},
    )
    define(
        "ERF",
        "erf(x) / x - 1 in x^2, up to x = 0.9.",
        {"f32": fit(erf_tail, 0, 0.81, 7), "f64": fit(erf_tail, 0, 0.81, 12)},
    )
    define(
        "ERFC",
        "erfc(x) exp(x^2) (x + c) in (x - c) / (x + c), until erfc underflows. c is 2 for f32 and 4 for f64.",
        {"f32": fit_erfc(2, 10.2, 11), "f64": fit_erfc(4, 27.3, 23)},
    )
    define(
        "ERF_INV_MIDDLE",
        "erf_inv(x) / x in w - 2.5, for w = -log(1 - x^2) up to 5.",
        {"f32": fit(lambda t: erf_inv_ratio(t + 2.5), -2.5, 2.5, 10)},
    )
    define(
        "ERF_INV_TAIL",
        "The same in sqrt(w) - 3, for w up to 16.",
        {"f32": fit(lambda t: erf_inv_ratio((t + 3) ** 2), -0.77, 1, 10)},
    )
    define(
        "LGAMMA",
        "lgamma(2 + t) / t in t, from -1/2 to 1/2.",
        {kind: fit(lambda t: mp.loggamma(2 + t) / t, -0.5, 0.5, terms) for kind, terms in (("f32", 10), ("f64", 20))},
    )
    define("BESSEL", "I1(x) / x in x^2, up to x = 8.", {"f64": fit(bessel_ratio, 0, 64, 16)})
    define("BESSEL_TAIL", "I1(x) exp(-x) sqrt(x) in 16 / x - 1, from x = 8 on.", {"f64": fit(bessel_tail, -1, 1, 27)})
    print("#endif")


if __name__ == "__main__":
    main()
