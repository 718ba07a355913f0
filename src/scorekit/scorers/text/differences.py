"""Where two JSON values differ. The order of keys is no difference, nor is 1 against 1.0; 1 against true is."""

import json
from collections.abc import Iterator
from typing import Any

from scorekit.core.values import shorten
from scorekit.scorers.text.words import canonical


def differences(expected: Any, actual: Any, *, ignore_extra_keys: bool = False) -> Iterator[str]:
    def walk(expected: Any, actual: Any, path: str) -> Iterator[str]:
        if isinstance(expected, dict) and isinstance(actual, dict):
            expected, actual = ({canonical(key): value[key] for key in value} for value in (expected, actual))
            for key in expected:
                if key in actual:
                    yield from walk(expected[key], actual[key], f"{path}.{key}")
                else:
                    yield f"{path}.{key} is missing"
            if not ignore_extra_keys:
                yield from (f"{path}.{key} is not expected" for key in actual if key not in expected)
        elif isinstance(expected, list) and isinstance(actual, list):
            if len(expected) != len(actual):
                yield f"{path} has {len(actual)} items, not {len(expected)}"
            for index, pair in enumerate(zip(expected, actual, strict=False)):
                yield from walk(*pair, f"{path}[{index}]")
        elif _plain(expected) != _plain(actual):
            yield f"{path} is {_shown(actual)}, not {_shown(expected)}"

    return walk(expected, actual, "$")


def same(expected: Any, actual: Any, *, ignore_extra_keys: bool = False) -> bool:
    return not any(differences(expected, actual, ignore_extra_keys=ignore_extra_keys))


def _plain(value: Any) -> object:
    return canonical(value) if isinstance(value, str) else (isinstance(value, bool), value)


def _shown(value: Any) -> str:
    return shorten(json.dumps(value, ensure_ascii=False), 60)
