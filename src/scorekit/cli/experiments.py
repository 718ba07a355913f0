import sys
from typing import Literal

from scorekit.cli.arguments import Db, Show, stored_kit
from scorekit.experiments.gates import check_all, exit_code
from scorekit.experiments.reports.markdown import write_markdown
from scorekit.experiments.reports.records import write_jsonl
from scorekit.experiments.reports.sections import Section, checks_section, comparison_sections
from scorekit.experiments.reports.terminal import print_sections
from scorekit.experiments.reports.text import figure, moment


def compare(
    before: str,
    after: str,
    /,
    *,
    format: Literal["table", "jsonl", "markdown"] = "table",
    show: Show = 5,
    db: Db = None,
) -> int:
    """Say whether scores changed. Exit codes: 1 if one got worse, 3 on errors or if no cases pair.

    Args:
        before: An experiment's name or id.
        after: Another's.
        format: What goes to standard output.
    """
    from scorekit.experiments.compare import compare as compare_experiments

    with stored_kit(db) as kit:
        comparison = compare_experiments(kit.experiment(before), kit.experiment(after))
        checks = check_all(comparison.after, comparison=comparison)
        if format == "jsonl":
            figures = (vars(change).items() for change in comparison.values())
            write_jsonl(({name: value for name, value in each if name[0] != "_"} for each in figures), sys.stdout)
        else:
            report = [*comparison_sections(comparison, show), checks_section(checks)]
            (write_markdown if format == "markdown" else print_sections)(report, sys.stdout)
    return exit_code(checks)


def experiments(*, limit: Show = 20, offset: int = 0, db: Db = None) -> None:
    """List the stored experiments, newest first.

    Args:
        limit: How many to show.
        offset: How many to pass over.
    """
    with stored_kit(db) as kit:
        rows = [
            (
                each.name,
                each.id,
                moment(each.created_at),
                each.status,
                f"{each.size:,}",
                ", ".join(f"{name} {figure(summary.mean)}" for name, summary in each.summary.items()),
            )
            for each in kit.experiments(limit=limit, offset=max(offset, 0))
        ]
        title = f"{len(rows):,} of {kit.offline.count():,} experiments"
    print_sections([Section(title, ("Name", "Id", "Started", "Status", "Cases", "Means"), rows)])
