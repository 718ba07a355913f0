"""Finding the user's own objects from the command line: `app.py`, `app.py:name` or `package.module:name`."""

import importlib
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from scorekit.core.errors import UsageError, did_you_mean

if TYPE_CHECKING:
    from scorekit.kit import Scorekit


def load_object(reference: str) -> Any:
    where, name = split_reference(reference)
    if name is None:
        raise UsageError(f"Name the object in {where}, as in {where}:my_agent.")
    found: Any = load_module(where)
    for part in name.split("."):
        if not hasattr(found, part):
            public = [known for known in dir(found) if not known.startswith("_")]
            raise UsageError(f"{where} has no {name!r}. {did_you_mean(part, public)}")
        found = getattr(found, part)
    return found


def load_kit(reference: str) -> "Scorekit":
    """The Scorekit that an app names, or else the one that importing it makes."""
    from scorekit.kit import Scorekit

    where, name = split_reference(reference)
    if name is not None:
        candidates = [load_object(reference)]
    else:
        # An app often keeps its kit in a module of its own, and imports only the agents.
        app = vars(load_module(where))
        spaces = [app, *(getattr(module, "__dict__", {}) for module in list(sys.modules.values()))]
        holds_kit = (space for space in spaces if any(type(value) is Scorekit for value in list(space.values())))
        candidates = list(next(holds_kit, {}).values())
    kits = {value for value in candidates if isinstance(value, Scorekit)}
    if not kits:
        raise UsageError(f"{reference} has no Scorekit. Add `kit = Scorekit()` at its top level.")
    if len(kits) > 1:
        raise UsageError(f"{where} has several Scorekits. Name one, as in {where}:kit.")
    return kits.pop()


def load_module(where: str) -> ModuleType:
    """Import a file or a module as Python would run it, with its own folder and this one on the path."""
    folders, name = [Path.cwd()], where
    if where.endswith(".py"):
        path = Path(where).resolve()
        if not path.is_file():
            raise UsageError(f"There is no file {where}. Check the path, which starts from {Path.cwd()}.")
        root = next(folder for folder in path.parents if not (folder / "__init__.py").exists())
        folders += [path.parent, root] if root == path.parent else [root]
        name = ".".join(path.relative_to(root).with_suffix("").parts)
    sys.path[:0] = [str(folder) for folder in reversed(folders) if str(folder) not in sys.path]
    try:
        module = importlib.import_module(name)
    except ModuleNotFoundError as error:
        if error.name and f"{name}.".startswith(f"{error.name}."):
            raise UsageError(f"{where} cannot be imported. Pass a file such as app.py, or a module.") from None
        raise
    if where.endswith(".py") and Path(getattr(module, "__file__", None) or "").resolve() != path:
        raise UsageError(f"{where} has the name of another Python module, {name!r}. Rename the file.")
    return module


def split_reference(reference: str) -> tuple[str, str | None]:
    named = re.fullmatch(r"(.+):([\w.]+)", reference)
    return (named[1], named[2]) if named else (reference, None)
