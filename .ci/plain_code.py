"""Prints each place where C breaks a rule of CONTRIBUTING.md. From the top folder: plain_code.py FILE...

A nested conditional is a ?: with another one in its condition or in a branch. A comma expression is a comma that joins
two expressions outside the head of a for loop. Macros may have those, since some must be one expression.

A file in tools/ may include only the public API and the headers of tools/, so that it shows what any caller can do.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

TOKEN = re.compile(r"""/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\\\n|\w+|->|[<>=!]=|\S|\n""", re.DOTALL)
CLOSERS = {"(": ")", "[": "]", "{": "}"}
CONTROL_WORDS = {"if", "while", "for", "switch"}
QUALIFIERS = {"const", "static", "struct", "enum", "union", "typedef", "extern", "volatile", "__attribute__"}


@dataclass
class Token:
    text: str
    line: int
    inside: list["Token"] = field(default_factory=list)  # for an opening bracket, what it encloses


def tokens_of(text: str) -> Iterator[Token]:
    """Leaves out comments, and puts a newline before and after each of the preprocessor's lines."""
    line, is_directive = 1, False
    for found in TOKEN.finditer(text):
        word = found[0]
        if word == "#" and not is_directive:
            is_directive = True
            yield Token("\n", line)
        if word == "\n" and is_directive:
            is_directive = False
            yield Token(word, line)
        elif word != "\n" and not word.startswith(("/*", "\\")):
            yield Token(word, line)
        line += word.count("\n")


def bracketed(tokens: Iterator[Token], closer: str = "") -> list[Token]:
    items = []
    for token in tokens:
        if token.text == closer:
            break
        if token.text in CLOSERS:
            token.inside = bracketed(tokens, CLOSERS[token.text])
        items.append(token)
    return items


def is_block(items: list[Token], i: int) -> bool:
    return items[i].text == "{" and any(
        token.text == ";" or is_block(items[i].inside, k) for k, token in enumerate(items[i].inside)
    )


def statements(items: list[Token]) -> Iterator[list[Token]]:
    """Splits after semicolons, blocks, labels, and the heads of if, while, for and switch."""
    start = 0
    for i, token in enumerate(items):
        is_head = token.text == "(" and i > 0 and items[i - 1].text in CONTROL_WORDS
        is_label = token.text == ":" and items[start].text in ("case", "default")
        if is_head or is_label or token.text in (";", "\n", "else") or is_block(items, i):
            yield items[start : i + 1]
            start = i + 1
    if items[start:]:
        yield items[start:]


def between_commas(items: list[Token]) -> Iterator[list[Token]]:
    ends = [i for i, token in enumerate(items) if token.text == ","]
    for start, end in zip([-1, *ends], [*ends, len(items)], strict=True):
        yield items[start + 1 : end]


def count_conditionals(items: list[Token]) -> int:
    return sum((token.text == "?") + count_conditionals(token.inside) for token in items)


def is_declaration(statement: list[Token]) -> bool:
    """Whether it starts with a type and a name, or is the list of names that follows a struct's block."""
    first, second, third, *_ = [token.text for token in statement if token.text != "*"] + ["", ""]
    if first.isupper() and second == "(":
        second = third
    is_typed = statement[0].text.isidentifier() and first != "return" and (second.isidentifier() or second == ",")
    return is_typed or first in QUALIFIERS


def riddles(items: list[Token], may_have_commas: bool) -> Iterator[tuple[int, str]]:
    is_directive = False
    for statement in statements(items):
        is_directive |= statement[0].text == "#"
        if is_directive:
            yield from (found for found in riddles(statement[1:], True) if "comma" not in found[1])
            is_directive = statement[-1].text != "\n"
            continue
        commas = [token for token in statement if token.text == ","]
        if commas and not may_have_commas and not is_declaration(statement):
            yield commas[0].line, "a comma expression"
        for part in between_commas(statement):
            marks = [token for token in part if token.text == "?"]
            if marks and count_conditionals(part) > 1:
                yield marks[0].line, "a nested conditional"
        for i, token in enumerate(statement):
            before = statement[i - 1].text if i > 0 else ""
            is_call = before in (")", "(", "[") or before.isidentifier() and before not in ("if", "while", "return")
            is_list = is_call if token.text == "(" else not is_block(statement, i)
            if before != "__attribute__":
                yield from riddles(token.inside, is_list)


def private_includes(path: Path) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(path.read_text().splitlines(), 1):
        header = re.match(r'#include ["<](.*)[">]', line)
        if header and path.parts[0] == "tools":
            is_own = Path("tools", header[1]).exists() or Path("include", header[1]).exists()
            if "lib/" in header[1] or (not is_own and Path("lib", header[1]).exists()):
                yield number, "a private header of lib/"


def main() -> None:
    found = False
    for path in map(Path, sys.argv[1:]):
        faults = {*riddles(bracketed(tokens_of(path.read_text())), False), *private_includes(path)}
        for line, what in sorted(faults):
            print(f"{path}:{line}: {what}")
            found = True
    sys.exit(found)


if __name__ == "__main__":
    main()
