"""Prints tests/math/real_cases.h or complex_cases.h, with values from mpmath. Usage: cases.py real|complex"""

import cmath
import random
import sys

from accuracy import F64, complex_arguments, real_arguments
from reference import COMPLEX, REAL, Function, exact_value

# Arguments that random samples would miss.
CHOSEN: dict[str, list[list[complex]]] = {
    "exp": [[709.78], [-745.1], [-720.0]],
    "pow": [[1 + 2.0**-52, 2.0**61], [-1.5, 3.0], [10.0, -320.0]],
    "sin": [[6381956970095103 * 2.0**798], [-1e22], [cmath.pi]],
    "cos": [[6381956970095103 * 2.0**797], [sys.float_info.max]],
    "sinpi": [[1e-310]],
    "erfc": [[27.0]],
    "erf_inv": [[1 - 2.0**-53]],
    "lgamma": [[1 + 2.0**-52], [2 - 2.0**-40], [-2.457], [-100.5], [1e305], [5e-324]],
    "digamma": [[1.4616321449683622], [-100.25], [1e305], [1e-300]],
    "polygamma": [[200.0, 80.0], [2.0, -10.5]],
    "zeta": [[1.0000001, 1e300], [300.0, 1.5]],
    "cdiv": [[1e308 + 1e308j, 1e308 - 1e307j], [1 + 1j * (1 + 2.0**-52), 1 - 2.0**-52 + 1j]],
    "cexp": [[710 + 0.9j], [1000 + 1e-300j]],
    "clog": [[0.6 + 0.8j]],
    "clog1p": [[-5e-21 + 1e-10j]],
    "cpow": [[1.5 + 2.5j, -3 + 0j]],
}


def literal(z: complex) -> str:
    return f"({z.real!r}, {z.imag!r})" if isinstance(z, complex) else repr(z)


def print_rows(function: Function) -> None:
    rng, is_complex = random.Random(function.name), function in COMPLEX
    draw, count = (complex_arguments, 6) if is_complex else (real_arguments, 9)
    chosen = list(CHOSEN.get(function.name, []))
    while chosen or count:
        arguments = chosen.pop(0) if chosen else draw(rng, F64, function)
        exact = exact_value(function, arguments)
        value = complex(exact) if is_complex else float(exact)
        if cmath.isfinite(value) and value != 0:
            count = max(0, count - 1)
            row = ", ".join(map(literal, [*arguments, value]))
            print(f"{'UNARY' if function.arity == 1 else 'BINARY'}({function.name}, {row}),")


def main() -> None:
    print("/* Written by tests/math/cases.py from mpmath: the function, its arguments, the nearest result. */")
    print("/* clang-format off */")
    for function in {"real": REAL, "complex": COMPLEX}[sys.argv[1]]:
        print_rows(function)


if __name__ == "__main__":
    main()
