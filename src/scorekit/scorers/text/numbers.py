"""The numbers in a text, as people and LaTeX write them."""

import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import pairwise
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
_SPACED = r"(?<!\d\ \d{1,9}\ ) [1-9]\d{0,2} (?:\ \d{3}){1,9} (?![\d/]|-[a-z]|\ \d)"
_CONTINENTAL = rf"""
    (?:
        (?: \d{{1,3}} (?:(?:\.|{_GAP})\d{{3}}){{1,9}} | {_SPACED} ) {_COMMA}\d+
      | [1-9]\d{{0,2}} (?:\.\d{{3}}){{2,9}} (?!\.\d)
      | 0{_COMMA}\d+
      | (?<!\d,) (?: \d+{_COMMA}(?:\d{{1,2}}|\d{{4,}}) | \d{{4,}}{_COMMA}\d{{3}} ) (?!\.\d)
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
_DOTTED = r"(?P<dotted> \d{1,99} (?:\.\d{1,99}){2,9} )"
_FACTOR = rf"(?> {_SYMBOL} | (?P<continental>{_CONTINENTAL}) | {_DOTTED} | (?P<plain>{_PLAIN}) ) {_POWER}?+"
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
_OPERATOR = re.compile(
    rf"(?:i|(?:\\right)?\))? ?(?:{_DASH}|[+±*/×·⋅]|\\pm|\\cdot|\\times) ?(?:(?:\\left)?\()?|(?:\\left)?\(| ?"
)
_SYMBOLIC = re.compile(r"\\sqrt|√|\\pi|π|frac|\di\b")
_SEAM = re.compile(r"(?<=\d)(?: (?=[1-9]\d\d(?!\d))|,(?=[1-9]\d{3})|(?<=\d{4}),(?=[1-9]\d\d))")


@dataclass(frozen=True, slots=True)
class Number:
    text: str
    span: tuple[int, int]
    value: Value | None
    """None for a formula that is not plain arithmetic, such as a fraction with an x in it."""
    may_be_a_dash: bool = False
    """Whether its minus sign could be punctuation, as in "The answer —42"."""

    def readings(self) -> list[Value]:
        return [] if self.value is None else [self.value, -self.value] if self.may_be_a_dash else [self.value]

    def parts(self, which: slice) -> list[Value]:
        """The numbers that `which` could pick if it is several, as in "On day 3 150 people came"."""
        seams = [seam.start() for seam in _SEAM.finditer(self.text)] if self.value is not None else []
        if not seams:
            return []
        starts, ends = [0, *(seam + 1 for seam in seams)], [*seams, len(self.text)]
        starts, ends = (starts, ends[which]) if which.start else (starts[which], ends)
        parts = (part for start in starts for end in ends for part in find_numbers(self.text, start, end))
        return [value for part in parts for value in part.readings()]


def find_numbers(text: str, start: int = 0, end: int | None = None) -> Iterator[Number]:
    terms: list[Number] = []
    for match in _compiled(_NUMBER).finditer(text[start:end]):
        at = start + match.start()
        may_be_a_dash = match["minus"] == "—" and text[max(at - 2, 0) : at].rstrip(" ")[-1:].isalnum()
        number = Number(match[0], (at, start + match.end()), _worked_out(match), may_be_a_dash)
        if terms and not _continues(text[terms[-1].span[1] : at], number):
            yield from _as_formula(text, terms)
            terms = []
        terms.append(number)
    yield from _as_formula(text, terms)


def _continues(gap: str, term: Number) -> bool:
    return bool(_OPERATOR.fullmatch(gap) and (gap.strip() or re.match(_DASH, term.text)))


def _as_formula(text: str, terms: list[Number]) -> list[Number]:
    """Terms with a root, pi, a LaTeX fraction or i among them are one value. Others may be a range or a working."""
    if len(terms) < 2:
        return terms
    start, end = terms[0].span[0], terms[-1].span[1]
    is_complex = bool(re.match(r"i\b", text[end : end + 2]))
    written = text[start : end + is_complex]
    if not _SYMBOLIC.search(written):
        return terms
    gaps = ["", *(text[left.span[1] : right.span[0]].strip() for left, right in pairwise(terms))]
    added = [
        term.value if gap in ("", "+") else -term.value
        for gap, term in zip(gaps, terms, strict=True)
        if term.value is not None and re.fullmatch(rf"\+?|{_DASH}", gap)
    ]
    value = None
    if len(added) == len(terms) and not is_complex and len(written) <= _LONGEST:
        with suppress(OverflowError):
            value = _finite(sum(added, Fraction()))
    return [Number(written, (start, start + len(written)), value)]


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
    return _finite(value)


def _finite(value: Value) -> Value | None:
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
    elif parts["binomial"] or parts["dotted"]:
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
