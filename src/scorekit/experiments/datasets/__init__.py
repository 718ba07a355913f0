"""Reading cases from files and iterables, and saving new ones."""

from scorekit.experiments.datasets.cells import escape_cell
from scorekit.experiments.datasets.dataset import Case, Dataset, read_cases
from scorekit.experiments.datasets.golden import for_the_target
from scorekit.experiments.datasets.saving import append_case
from scorekit.experiments.datasets.sources import Data

__all__ = ["Case", "Data", "Dataset", "append_case", "escape_cell", "for_the_target", "read_cases"]
