"""What the local judge costs: CPU for an answer, and memory under gunicorn.

python -m benchmarks.local_judge cpu FAITHFULNESS.jsonl [--against OTHER_CHECKOUT]
python -m benchmarks.local_judge memory
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import urlopen

from tests.support.postgres import free_port

CPU = """
import json, sys, time
from scorekit.scorers import faithfulness
rows = [json.loads(line) for line in open(sys.argv[1])]
first, *runs = [{field: row[field] for field in ("input", "output", "context")} for row in rows[:: len(rows) // 30]]
scorer = faithfulness()
scorer.score(**first)
started = time.process_time()
assert not any(scorer.score(**run).error for run in runs)
print((time.process_time() - started) / len(runs))
"""
APP = """
from scorekit import Scorekit, annotate
from scorekit.scorers import answer_relevancy, faithfulness, toxicity

kit = Scorekit(exit_timeout=0)

@kit.agent(scorers=[faithfulness(), answer_relevancy(), toxicity()])
def agent(number):
    annotate(context=[f"Kettle {number}{n} costs {n + 20} pounds, and is covered for {n} months." for n in range(40)])
    return " ".join(f"Kettle {number}{n} is priced at {n + 20} pounds." for n in range(8))

def wsgi(environ, start):
    start("200 OK", [])
    return [agent(environ["QUERY_STRING"]).encode()]
"""


def cpu(file: Path, against: Path | None) -> None:
    def seconds(checkout: Path) -> float:
        environment = os.environ | {"PYTHONPATH": str(checkout / "src")}
        return float(subprocess.check_output([sys.executable, "-c", CPU, file], env=environment))

    ours = seconds(Path(__file__).parents[1])
    print(f"{ours:.2f} s of CPU an answer")
    if against:
        print(f"{ours / seconds(against):.2f} of that of {against}")


def memory() -> None:
    """Linux only. Pages that processes share are counted once."""
    address = f"127.0.0.1:{free_port()}"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "app.py").write_text(APP)
        command = [sys.executable, "-m", "gunicorn", "--preload", "-w", "4", "-b", address, "app:wsgi"]
        with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
            next(line for line in server.stderr if "Listening at" in line)
            peak = []
            for number in range(240):
                urlopen(f"http://{address}/?{number}").read()
                time.sleep(0.25)
                workers = Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split()
                peak = max(peak, list(map(_megabytes, [server.pid, *workers])), key=sum)
            server.terminate()
            print(*(line for line in server.stderr if "[INFO]" not in line), sep="")
    print(f"At most {sum(peak):,} MB in all. The master and each worker: {peak}")


def _megabytes(pid: int | str) -> int:
    sizes = dict(line.split()[:2] for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines())
    return round(int(sizes["Pss:"]) * 1024 / 1e6)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["cpu", "memory"])
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--against", type=Path)
    arguments = parser.parse_args()
    cpu(arguments.file, arguments.against) if arguments.measure == "cpu" else memory()
