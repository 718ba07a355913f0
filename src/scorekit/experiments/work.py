"""What is left to do in an experiment, in case order."""

from collections import OrderedDict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from scorekit.core.messages import Message
from scorekit.core.run import HISTORY_TURNS, Run
from scorekit.experiments.datasets import Case, Dataset
from scorekit.experiments.experiment import Experiment
from scorekit.store.experiments import Place

_OPEN_THREADS = 20_000


@dataclass(slots=True)
class Task:
    """One repeat of one case."""

    place: Place
    case: Case | None
    runs: list[Run] | None = None
    """One for each turn, if they exist already."""
    finished: Collection[tuple[str, str]] | None = None
    """If the runs are stored in this experiment: the run's key and the scorer's name, for each score they have."""


def from_dataset(dataset: Dataset, repeats: int, has_target: bool) -> Iterator[Task]:
    passes = [dataset if has_target else _as_conversations(dataset) for _ in range(repeats)]
    for number, copies in enumerate(zip(*passes, strict=True)):
        for repeat, case in enumerate(copies):
            yield Task(Place(number, repeat), case)


def _as_conversations(saved: Iterable[Case]) -> Iterator[Case]:
    """Saved replies with one thread id form a conversation, as they do live."""
    threads: OrderedDict[str, list[Message]] = OrderedDict()
    for case in saved:
        if thread_id := case.fields.get("thread_id"):
            run, earlier = Run(**case.fields), threads.pop(str(thread_id), [])
            if earlier and not run.history:
                case.fields["history"] = earlier
            threads[str(thread_id)] = ((run.history or earlier) + run.turns)[-2 * HISTORY_TURNS :]
            if len(threads) > _OPEN_THREADS:
                threads.popitem(last=False)
        yield case


def from_stored_runs(experiment: Experiment) -> Iterator[Task]:
    for page in experiment.pages():
        for place, runs in _stored(experiment, page).items():
            yield Task(place, None, runs)


def resumed(tasks: Iterable[Task], experiment: Experiment) -> Iterator[Task]:
    """The tasks, with what the experiment has for them. Scores that failed are made again, and so are replies."""
    results, pages = experiment.results, experiment.pages()
    results.delete_errors()
    page = range(0)
    for task in tasks:
        while task.place.case not in page:
            page = next(pages)
            stored, finished = _stored(experiment, page), results.finished(page)
        runs = stored.get(task.place)
        if runs and task.case and experiment.target and any(run.error for run in runs):
            results.delete_runs([task.place._replace(turn=turn).key(experiment.id) for turn in range(len(runs))])
        elif runs:
            task.runs, task.finished = runs, finished
        yield task


def _stored(experiment: Experiment, page: range) -> dict[Place, list[Run]]:
    by_task = groupby(experiment.results.runs_of(page).items(), lambda pair: Place.of(pair[0])._replace(turn=0))
    return {place: [run for _, run in pairs] for place, pairs in by_task}
