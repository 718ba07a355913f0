import re
from decimal import Decimal
from typing import Literal, Unpack

from scorekit.core.run import Run
from scorekit.core.score import Evidence
from scorekit.core.values import shorten
from scorekit.pipeline.step import Grade
from scorekit.scorers.options import CodeScorer, Options, require_choice, require_numbers
from scorekit.scorers.text.reference import Against, compared

_NUMBER = r"""
    (?<![A-Za-z\d])
    (?: (?P<minus>[-−－]) [$€£¥₹]? )?
    (?:
        (?P<numerator>\d+) / (?P<denominator>[1-9]\d*) (?![/\d]|\.\d)
      | (?P<continental> \d{1,3} (?:[.\u00a0\u202f]\d{3}){1,9} ,\d+ | 0,\d+ | (?<!\d,) \d+,\d{1,2} ) (?!,?\d)
      | (?P<plain>
            (?: (?: \d{1,3} (?:,\d\d){0,9} (?:[,\u00a0\u202f’٬]\d{3})+ (?!\d) | \d+ ) (?:[.．٫]\d+)? | (?<![\w.])\.\d+ )
            (?:[eE][-+]?\d{1,3}(?!\d))?
        )
    )
"""
_PLAIN = str.maketrans("．٫", "..", ",\u00a0\u202f’٬")
_CONTINENTAL = str.maketrans(",", ".", ".\u00a0\u202f")
_WHICH = {"last": slice(-1, None), "first": slice(1), "any": slice(None)}


def numeric_match(
    *,
    tolerance: float = 0,
    relative_tolerance: float = 0,
    which: Literal["last", "first", "any"] = "last",
    against: Against = "expected",
    **options: Unpack[Options],
) -> CodeScorer:
    """1 if the answer's last number, or the one that `which` picks, equals the golden answer's last number."""
    require_numbers(tolerance=tolerance, relative_tolerance=relative_tolerance)
    require_choice("which", which, _WHICH)

    def compare(run: Run, reference: str) -> Grade | None:
        golden, found = _numbers(reference), _numbers(run.output_text)[_WHICH[which]]
        if not golden:
            return None
        wanted, written = _value(golden[-1]), shorten(golden[-1][0])
        if not found:
            return Grade(0, f"Expected {written}, but the answer has no number in digits.")
        nearest = min(found, key=lambda number: abs(_value(number) - wanted))
        allowed = max(Decimal(str(tolerance)), Decimal(str(relative_tolerance)) * abs(wanted))
        right = abs(_value(nearest) - wanted) <= allowed
        return Grade(
            right,
            f"Expected {written}; the answer's {'nearest' if which == 'any' else which} number is "
            f"{shorten(nearest[0])}.",
            [Evidence(nearest[0], *nearest.span(), "right" if right else "wrong")],
        )

    return compared(
        "numeric_match",
        options,
        against,
        compare,
        "Whether the answer's number equals the golden answer's",
        tolerance=tolerance,
        relative_tolerance=relative_tolerance,
        which=which,
    )


def _numbers(text: str) -> list[re.Match[str]]:
    return list(re.finditer(_NUMBER, text, re.X))


def _value(number: re.Match[str]) -> Decimal:
    if number["numerator"]:
        size = Decimal(number["numerator"]) / Decimal(number["denominator"])
    elif number["continental"]:
        size = Decimal(number["continental"].translate(_CONTINENTAL))
    else:
        size = Decimal(number["plain"].translate(_PLAIN))
    return size.copy_negate() if number["minus"] else size
