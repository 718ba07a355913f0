"""Seeing what a cached node writes. It does not run, so no callback tells of it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from langgraph.cache.base import BaseCache, FullKey, Namespace

from scorekit.integrations.langgraph.state import Fields


class WatchedCache(BaseCache[Any]):
    def __init__(self, original: BaseCache[Any], on_hit: Callable[[Fields], None]) -> None:
        super().__init__(serde=original.serde)
        self.original: BaseCache[Any] = original.original if isinstance(original, WatchedCache) else original
        self._on_hit = on_hit

    def get(self, keys: Sequence[FullKey]) -> dict[FullKey, Any]:
        return self._seen(self.original.get(keys))

    async def aget(self, keys: Sequence[FullKey]) -> dict[FullKey, Any]:
        return self._seen(await self.original.aget(keys))

    def set(self, pairs: Mapping[FullKey, tuple[Any, int | None]]) -> None:
        self.original.set(pairs)

    async def aset(self, pairs: Mapping[FullKey, tuple[Any, int | None]]) -> None:
        await self.original.aset(pairs)

    def clear(self, namespaces: Sequence[Namespace] | None = None) -> None:
        self.original.clear(namespaces)

    async def aclear(self, namespaces: Sequence[Namespace] | None = None) -> None:
        await self.original.aclear(namespaces)

    def _seen(self, hits: dict[FullKey, Any]) -> dict[FullKey, Any]:
        for writes in hits.values():
            self._on_hit(dict(writes))
        return hits
