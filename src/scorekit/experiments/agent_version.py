"""Noticing that a target has changed, so that its earlier outputs are not passed off as new."""

import hashlib
import inspect
import re
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from types import FunctionType, MethodType, ModuleType
from typing import Any

_INSTALLED = (sysconfig.get_path("stdlib"), sysconfig.get_path("scripts"), str(Path(__file__).parents[1]))
_DEPTH = 7
_MEMBERS = 200
_TEXTS = 20_000
_PROMPT_LIKE = re.compile("prompt|instruction|example|tools|handoffs", re.IGNORECASE)
# The rest of a library's object is caches, clients and other state.
_LIBRARY_SETTING = re.compile(
    "prompt|instruction|temperature|(model|name|settings|content|description|tools|handoffs|nodes|bound|func|wrapped)$"
)
_PACING = re.compile("time|delay|sleep|pause", re.IGNORECASE)
# Other .txt and .json files are as likely to be the target's own logs.
_PROMPT_FILE = re.compile(
    r"\.(md|j2|jinja2?|prompt|ya?ml|toml)$|(prompt|instruction|system|config).{0,60}\.(txt|json)$"
)


def agent_version(agent: object) -> str:
    """Covers the project's loaded code, and the texts and settings within the target's reach."""
    version = hashlib.sha256()
    for text in islice(_texts(agent, "", _DEPTH), _TEXTS):
        version.update(text.encode(errors="replace"))
        if _PROMPT_FILE.search(text[-200:].lower()):
            version.update(_content(text))
    for file in sorted(_project_files()):
        version.update(_content(file))
    return version.hexdigest()


def _texts(value: Any, name: str, depth: int) -> Iterator[str]:
    """Lists and integers are mostly logs and counters, so they count only where their name says otherwise."""
    is_setting = isinstance(value, float) or (isinstance(value, int) and name.isupper())
    if isinstance(value, str | Path) or (is_setting and not _PACING.search(name)):
        yield str(value)
    elif depth and (not isinstance(value, list) or _PROMPT_LIKE.search(name)):
        for member_name, member in islice(_members(value), _MEMBERS):
            yield from _texts(member, str(member_name), depth - 1)


def _members(value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, FunctionType):
        function = inspect.unwrap(value)
        code = getattr(function, "__code__", None)
        if code is None:
            yield "", function
            return
        if _is_installed(code.co_filename):
            return
        yield from enumerate((code.co_code.hex(), " ".join(code.co_names), *code.co_consts, function.__defaults__))
        yield from ((name, function.__globals__.get(name)) for name in code.co_names)
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):
                yield name, cell.cell_contents
    elif isinstance(value, MethodType):
        yield from enumerate((value.__func__, value.__self__))
    elif isinstance(value, partial):
        yield "", value.func
        yield from (("SETTING", argument) for argument in (*value.args, *value.keywords.values()))
    elif isinstance(value, dict):
        yield from list(value.items())
    elif isinstance(value, list | tuple):
        yield from enumerate(value)
    elif not isinstance(value, type | ModuleType) and not type(value).__module__.startswith("scorekit."):
        attributes = list(getattr(value, "__dict__", {}).items())
        if _is_installed(getattr(sys.modules.get(type(value).__module__), "__file__", None) or ""):
            attributes = [(name, member) for name, member in attributes if _LIBRARY_SETTING.search(name)]
        yield from [("", type(value).__qualname__), *attributes] if attributes else ()


def _project_files() -> set[str]:
    files = (vars(module).get("__file__") for module in list(sys.modules.values()) if isinstance(module, ModuleType))
    return {file for file in files if file and not _is_installed(file)}


def _is_installed(file: str) -> bool:
    return "-packages" in file or file.startswith(_INSTALLED)


def _content(file: str) -> bytes:
    try:
        with Path(file).open("rb") as opened:
            return opened.read(1 << 20)
    except (OSError, ValueError):
        return b""
