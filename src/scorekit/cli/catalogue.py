from scorekit.reports.sections import Section
from scorekit.reports.terminal import print_sections
from scorekit.scorers.catalogue import entries


def scorers() -> None:
    """List the built-in scorers."""
    rows = [
        (
            entry.name,
            "local or LLM" if entry.local else "LLM" if entry.judged else "none",
            "higher" if entry.higher_is_better else "lower",
            ", ".join(entry.needs),
            entry.description + ("" if entry.example == entry.name else f"\nFor example: {entry.example}"),
        )
        for entry in entries()
    ]
    hint = "Use one as: scorekit eval golden.csv -s toxicity -s 'includes(\"refund\")'"
    print_sections([Section("", ("Scorer", "Judge", "Better", "Needs", "What it measures"), rows, [hint])])
