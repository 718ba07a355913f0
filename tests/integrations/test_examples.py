import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"


def printed(example):
    result = subprocess.run([sys.executable, EXAMPLES / example], capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()


def test_both_gluten_checkers_give_the_same_scores():
    expected = ["0.0 Gluten in: pasta.", "1.0 No gluten.", "0.0 Gluten in: barley, rye.", "1.0 No gluten."]
    assert printed("gluten_metric.py") == printed("gluten_scorer.py") == expected
