"""Pass-or-fail checks on the tool calls."""

from typing import Unpack

from scorekit.core.errors import Unchecked, UsageError
from scorekit.core.run import Run
from scorekit.core.score import Evidence
from scorekit.core.values import shorten
from scorekit.pipeline.step import Grade
from scorekit.scorers.options import CodeScorer, Options, coded, named_after, require_numbers
from scorekit.scorers.tools.calls import failure, listed, written


def called_tool(tool: str, times: int = 1, **options: Unpack[Options]) -> CodeScorer:
    """1 if the tool was called at least `times` times, whatever came of it."""
    _require_name(tool)
    if not isinstance(times, int) or times < 1:
        raise UsageError(f"times must be 1 or more, not {times!r:.80}. For none, use did_not_call({tool!r}).")

    def grade(run: Run) -> Grade:
        count = sum(call.name == tool for call in run.tool_calls)
        return Grade(count >= times, f"Calls of {tool}: {count}, of {times} needed. Called: {listed(run.tool_calls)}.")

    name = named_after("called_tool", tool, times=times if times > 1 else None)
    return coded(name, options, grade, description="Whether a tool was called", options={"tool": tool, "times": times})


def did_not_call(tool: str, **options: Unpack[Options]) -> CodeScorer:
    """1 if the tool was never called."""
    _require_name(tool)

    def grade(run: Run) -> Grade:
        calls = [call for call in run.tool_calls if call.name == tool]
        return Grade(not calls, f"It was called: {listed(calls)}." if calls else f"{tool} was not called.")

    name = named_after("did_not_call", tool)
    return coded(name, options, grade, description="Whether a tool was left alone", options={"tool": tool})


def max_tool_calls(limit: int, **options: Unpack[Options]) -> CodeScorer:
    """1 if there were at most `limit` tool calls."""
    require_numbers(limit=limit)

    def grade(run: Run) -> Grade:
        count = len(run.tool_calls)
        return Grade(count <= limit, f"Tool calls: {count}, of {limit} allowed. Called: {listed(run.tool_calls)}.")

    name = named_after("max_tool_calls", limit)
    return coded(name, options, grade, description="Whether the tool calls keep to a limit", options={"limit": limit})


def no_tool_errors(**options: Unpack[Options]) -> CodeScorer:
    """1 if no tool call failed, or returned a dict with an "error". A run that a tool brought down gets 0."""
    description = "Whether every tool call succeeded"
    return coded("no_tool_errors", options, _no_errors, description=description, options={"grades_failed_runs": True})


def _no_errors(run: Run) -> Grade:
    failed = [
        Evidence(written(call), None, None, "failed", error) for call in run.tool_calls if (error := failure(call))
    ]
    if run.error and not failed:
        raise Unchecked(f"The run is incomplete, so it is not graded: {run.error}")
    if not failed:
        return Grade(1, "No tool call failed.")
    first = f"{shorten(failed[0].text)}: {shorten(failed[0].explanation, 200)}"
    return Grade(0, f"{len(failed)} of {len(run.tool_calls)} tool calls failed. The first is {first}", failed)


def _require_name(tool: object) -> None:
    if not isinstance(tool, str) or not tool.strip():
        raise UsageError(f"A tool is given by its name, such as 'search', not {tool!r:.80}.")
