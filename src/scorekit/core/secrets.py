"""Keys and passwords, which errors quote and configuration carries along."""

import re
from collections.abc import Iterator
from typing import Any

MASK = "***"

_NAME = (
    r"(?:api|access|secret|private|subscription)[_-]?key|secret|passw(?:or)?d"
    r"|(?:access|auth|api|refresh|session)[_-]?token"
)
_SECRET_NAME = re.compile(rf"(?i)(?:\w+[_-])?(?:{_NAME}|authorization)|[\w-]*[a-z](?-i:ApiKey|Secret|Password)")
_SECRET = re.compile(
    rf"""(?ix) ://[^\s:/@]{{0,200}}: ([^\s/]{{1,500}}) (?=@)
    | [?&] (?:key|token|sig|signature|x-amz-signature|x-amz-credential) = ([^\s&'"]+)
    | (?:{_NAME}|token) = ([^\s&'"]+)
    | (?:{_NAME}|[_-]key|token) ["'\]]{{0,2}} \s{{0,9}} [=:] \s{{0,9}} b?["'] ([^"']+)
    | \b(?:bearer|authorization["':\s]{{1,9}}basic|x-api-key:) \s ((?=[a-z]*[^a-z\s])[\w.~+/=-]{{8,}})
    | (?-i: \b( (?:sk|rk|gsk|hf|xai|ghp|gho|github_pat|xox[abp])[_-](?=[a-z_]*[A-Z\d-])[\w-]{{8,}}
        | AKIA[A-Z\d]{{16}} | AIza[\w-]{{30,}} ))"""
)


def masked(text: str) -> str:
    """For errors and tracebacks, which quote addresses, headers and code."""

    def hide(found: re.Match[str]) -> str:
        return found[0][: found.start(found.lastindex or 0) - found.start()] + MASK

    return _SECRET.sub(hide, text)


def secrets_in(text: str) -> Iterator[str]:
    return (found[found.lastindex or 0] for found in _SECRET.finditer(text))


def without_named_secrets(value: Any) -> Any:
    """A snapshot without the texts that it keeps under keys such as "api_key"."""
    if isinstance(value, list):
        return [without_named_secrets(member) for member in value]
    if not isinstance(value, dict):
        return value
    return {
        key: MASK
        if member and isinstance(member, str) and _SECRET_NAME.fullmatch(key)
        else without_named_secrets(member)
        for key, member in value.items()
    }
