"""Sums up the asserted scores at the end of a pytest session. Unless a test imports the helpers, it does nothing."""

import sys
from collections.abc import Generator
from typing import Any

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    assertions = sys.modules.get("scorekit.testing.assertions")
    if assertions is None:
        return (yield)

    def note(score: Any, passed: bool) -> None:
        # A test's properties reach the summary from xdist's workers too.
        item.user_properties.append(("scorekit", (score.scorer, score.status, score.value, passed)))

    token = assertions.listener.set(note)
    try:
        return (yield)
    finally:
        assertions.listener.reset(token)


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    by_scorer: dict[str, list[Any]] = {}
    for reports in terminalreporter.stats.values():
        for report in (report for report in reports if getattr(report, "when", None) == "call"):
            for name, noted in getattr(report, "user_properties", ()):
                if name == "scorekit":
                    by_scorer.setdefault(noted[0], []).append(noted[1:])
    if by_scorer:
        terminalreporter.section("scorekit")
    for scorer, noted in sorted(by_scorer.items()):
        terminalreporter.line(f"{scorer}: {_summed_up(noted)}")


def _summed_up(noted: list[Any]) -> str:
    statuses, values, passes = zip(*noted, strict=True)
    scored = [value for value in values if value is not None]
    mean = f"mean {sum(scored) / len(scored):.3f}" if scored else "no mean"
    counts = f"{len(scored)} scored, {statuses.count('skipped')} skipped, {statuses.count('error')} errors"
    return f"{sum(passes)} of {len(passes)} passed, {mean} ({counts})"
