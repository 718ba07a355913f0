"""The numbers in a text, as people and LaTeX write them."""

import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

Value = Fraction | float
"""A float only where a root or pi makes it inexact."""

_LONGEST = 1000
_MOST_BITS = 20_000
_DASH = "[-−－‐‑‒–﹣]"
_GAP = r"(?:[\u00a0\u202f\u2009]|\\[,;:\ ]|\\thinspace\ ?)"
_COMMA = r"(?:\{,\}|,(?:\\!)?)"
# With ordinary spaces, "100 200 300" is a list, but "12 750" and "100 000" are not.
_SPACED = r"(?<!\d\ ) (?=\d\d?\ |\d{3}\ 0) \d{1,3} (?:\ \d{3}){1,9} (?![\d/]|-[a-z]|\ \d)"
_CONTINENTAL = rf"""
    (?:
        (?: \d{{1,3}} (?:(?:\.|{_GAP})\d{{3}}){{1,9}} | {_SPACED} ) {_COMMA}\d+
      | 0{_COMMA}\d+
      | (?<!\d,) \d+{_COMMA}\d{{1,2}}
    ) (?!,?\d)
"""
_PLAIN = rf"""
    (?:
        (?: \d{{1,3}} (?:{_COMMA}\d\d){{0,9}} (?:(?:{_COMMA}|{_GAP}|['’٬])\d{{3}})+ (?!\d) | {_SPACED} | \d+ )
        (?: (?:[.．٫]|\{{\.\}}) \d+ )?
      | (?<![\w.]) \.\d+
    )
    (?: [eE][-+−]?\d{{1,3}}(?!\d) )?
"""
_BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,99}\}){0,99}+\}){0,99}+\}){0,99}+\}"
_ARGUMENT = rf"(?:{_BRACED}|\\pi|[\dA-Za-z])"
_SPACE = r"(?:[\ \u00a0\u202f\u2009~]|\\[,;:!\ ]){0,3}"
_SIGN_FRACTION = "(?:[¼-¾⅐-⅞]|[⁰¹²³⁴-⁹]{1,3}[⁄/][₀-₉]{1,3})"
_SYMBOL = rf"""
    (?:
        \\(?:[dtcs]|nice)?frac \ ?(?P<above>{_ARGUMENT}) \ ?(?P<below>{_ARGUMENT})
      | \{{ (?P<above>[^{{}}\\]{{1,99}}) \\over(?![a-z]) (?P<below>[^{{}}]{{1,99}}) \}}
      | (?P<units>\d{{1,99}}) \. (?P<once>\d{{0,99}}) \\(?:overline|bar) \{{ (?P<repeated>\d{{1,99}}) \}}
      | \\[dt]?binom (?P<binomial>{_BRACED}{_BRACED})
      | \\sqrt (?:\[(?P<degree>\d)\])? \ ?(?P<root>{_ARGUMENT})
      | √ (?P<root> \d+(?:\.\d+)? | \([^()]{{1,99}}\) )
      | (?P<pi> \\pi(?![a-z]) | π(?!\p{{Greek}}) )
      | (?P<sign_fraction>{_SIGN_FRACTION})
    )
"""
_POWER = rf"""
    (?:
        \^ (?! \{{?\ ?(?:\\circ|\\text|\\mathrm|\\prime|st|nd|rd|th|o\b) )
        (?P<power> {_BRACED} | {_DASH}?\d+(?:\.\d+)? | \([^()]{{1,99}}\) | [a-z]\b )
      | (?P<power> ⁻?[⁰¹²³⁴-⁹]++ ) (?![⁄/][₀-₉])
    )
"""
_FACTOR = rf"(?> {_SYMBOL} | (?P<continental>{_CONTINENTAL}) | (?P<plain>{_PLAIN}) ) {_POWER}?+"
_TERM = rf"""
    (?P<factor>{_FACTOR})
    (?:
        {_SPACE} (?={_SYMBOL}) (?P<factor>{_FACTOR})
      | {_SPACE} (?:[×x*·⋅]|\\times|\\cdot) {_SPACE} (?=10[\^⁻⁰¹²³⁴-⁹]) (?P<factor>{_FACTOR})
    ){{0,9}}+
"""
_NUMBER = rf"""
    (?=[\d.{{\\√π¼-¾⅐-⅞⁰¹²³⁴-⁹—]|{_DASH})
    (?<! \d | (?<!\\[A-Za-z]{{1,12}})[A-Za-z] )  # Part of a name, as in CO2.
    (?<! (?:\^|[A-Za-z}}]_) [{{(]? {_DASH}? )  # The power of a unit, or an index.
    (?:
        (?P<minus>
            (?<![%°)\]}}]|{_DASH}) {_DASH} | (?<![^\s(=:]) — | (?<=[={{]\ ?) {_DASH}\ | \\text\{{{_DASH}\}}
        )
        (?:\\?[$€£¥₹])?
    )?
    (?: (?P<whole>\d{{1,3}}) (?:[\ \u00a0\u202f\u2009-]|\ and\ ) (?=\d{{1,2}}[/⁄]\d{{1,3}}(?![/\d]|\.\d)) )?
    {_TERM}
    (?: (?<!\d/\d+) (?:[/⁄∕]|\ /\ ) (?!0(?![.,]\d)) (?P<divisor>{_FACTOR}) (?!/\d) )?
"""


@dataclass(frozen=True, slots=True)
class Number:
    text: str
    span: tuple[int, int]
    value: Value | None
    """None for a formula that is not plain arithmetic, such as a fraction with an x in it."""


def find_numbers(text: str, start: int = 0, end: int | None = None) -> Iterator[Number]:
    for match in _compiled(_NUMBER).finditer(text[start:end]):
        yield Number(match[0], (start + match.start(), start + match.end()), _worked_out(match))


@cache
def _compiled(pattern: str) -> "regex.Pattern[str]":
    import regex

    return regex.compile(pattern, regex.X)


def _worked_out(number: "regex.Match[str]") -> Value | None:
    if len(number[0]) > _LONGEST:
        return None
    try:
        value = Fraction(int(number[0])) if number[0].isdecimal() else _value(number)
    except (ArithmeticError, ValueError):
        return None
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _value(number: "regex.Match[str]") -> Value:
    first, *others = map(_factor, number.captures("factor"))
    is_mixed = number.captures("factor")[0].isdecimal() and len(others) == 1 and _is_proper(others[0], number)
    size = first + others[0] if is_mixed else math.prod(others, start=first)
    if number["divisor"]:
        size /= _factor(number["divisor"])
    if number["whole"]:
        if size >= 1:
            raise ValueError("Either two numbers or a mixed one.")
        size += int(number["whole"])
    return -size if number["minus"] else size


def _is_proper(last: Value, number: "regex.Match[str]") -> bool:
    """Whether the last factor is a fraction that adds to a whole number before it."""
    written = number.captures("factor")[-1]
    return 0 < last < 1 and bool(re.fullmatch(rf"\\\w*frac[\d{{}} ]+|{_SIGN_FRACTION}", written))


def _factor(text: str) -> Value:
    parts = _whole_match(_FACTOR, text)
    size: Value
    if parts["above"]:
        size = _inner(parts["above"]) / _inner(parts["below"])
    elif parts["repeated"]:
        tail = Fraction(int(parts["repeated"]), 10 ** len(parts["repeated"]) - 1)
        size = (int(parts["units"] + parts["once"]) + tail) / Fraction(10) ** len(parts["once"])
    elif parts["binomial"]:
        raise ValueError("It is one value, though not worked out.")
    elif parts["root"]:
        size = math.pow(_inner(parts["root"]), 1 / int(parts["degree"] or 2))
    elif parts["pi"]:
        size = math.pi
    elif parts["sign_fraction"]:
        size = _inner(unicodedata.normalize("NFKC", text))
    elif parts["continental"]:
        size = Fraction(Decimal(re.sub(r"[^\d,]", "", re.sub(_GAP, "", parts["continental"])).replace(",", ".")))
    else:
        digits = re.sub(rf"{_GAP}|{_COMMA}|['’٬{{}} ]", "", parts["plain"])
        size = Fraction(Decimal(digits.translate(str.maketrans("．٫−", "..-"))))
    return _raised(size, _inner(unicodedata.normalize("NFKC", parts["power"]))) if parts["power"] else size


def _raised(base: Value, power: Value) -> Value:
    if isinstance(base, float) or isinstance(power, float) or power.denominator != 1:
        return math.pow(base, power)
    if abs(power) * max(base.numerator.bit_length(), base.denominator.bit_length()) > _MOST_BITS:
        raise OverflowError
    return base**power.numerator


def _inner(argument: str) -> Value:
    bare = argument[1:-1] if argument[0] in "{(" else argument
    return _value(_whole_match(_NUMBER, bare.strip().removeprefix("+")))


def _whole_match(pattern: str, text: str) -> "regex.Match[str]":
    if match := _compiled(pattern).fullmatch(text):
        return match
    raise ValueError("It is not a number.")
