"""A dataset: cases that were all checked before the first is used."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice

from scorekit.core.errors import UsageError
from scorekit.experiments.datasets.columns import Columns
from scorekit.experiments.datasets.exports import ExportedRuns, is_export
from scorekit.experiments.datasets.identity import Identities
from scorekit.experiments.datasets.layout import Fields, Layout
from scorekit.experiments.datasets.records import Fault, located
from scorekit.experiments.datasets.sources import Data, Source, open_source
from scorekit.experiments.datasets.spool import Spool

_BATCH = 128


@dataclass(slots=True)
class Case:
    id: str
    """The one it was given, or else a hash of its content without the output."""
    fields: Fields
    """Keywords for `Run`. The case's id is not among them."""
    turns: Sequence[Fields] = ()
    """A script of user turns, each as keywords for `Run` with at least `input`."""
    is_whole: bool = False
    """Whether it is an exported run, which has all the history that it was scored with."""


class Dataset:
    """Cases in their given order. Each pass gives fresh copies, whatever has happened to the source."""

    def __init__(self, spool: Spool, keys: Sequence[int]) -> None:
        self._spool, self._keys = spool, keys
        self.fingerprint = spool.fingerprint
        """Changes with any case's content, outputs included, or with their order."""

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Case]:
        for key, fields in zip(self._keys, self._spool, strict=True):
            case_id = fields.pop("id", None) or key.to_bytes(8).hex()
            yield Case(case_id, fields, fields.pop("turns", ()), fields.pop("is_whole", False))


def read_cases(data: Data | Dataset, *, columns: Mapping[str, str] | None = None, has_target: bool = False) -> Dataset:
    """Reads and checks every case in a file, or in an iterable of dicts or runs.

    `columns` maps fields to the columns that hold them, as in {"input": "Frage"}. With a target, each case
    needs an input and its saved reply is left out. Without one, each needs an output.
    """
    if isinstance(data, Dataset):
        return data
    names = Columns(columns, has_target)
    source = open_source(data, names)
    spool, identities = Spool(), Identities()
    with located(source.name, source.unit):
        cases = _checked(source, names, identities)
        while batch := list(islice(cases, _BATCH)):
            spool.add(batch)
        return Dataset(spool, identities.settle(spool, source.unit))


def _checked(source: Source, columns: Columns, identities: Identities) -> Iterator[Fields]:
    layout_of = lru_cache(1024)(partial(Layout, columns=columns, of_cells=source.of_cells))
    header = None
    exported, are_exported = ExportedRuns(source.of_cells, columns.has_target), lru_cache(1024)(is_export)
    for position, header, values in source.records:
        try:
            if not are_exported(header):
                fields = layout_of(header).read(values)
            elif run := exported.read(dict(zip(header, values, strict=False))):
                fields = run | {"is_whole": True}
            else:
                continue
            identities.add(position, fields)
        except (Fault, UsageError) as error:
            raise Fault(str(error), position) from None
        yield fields
    if header is None:
        raise Fault("There are no cases: the dataset is empty. Add at least one.")
    columns.check_all_found(header)
