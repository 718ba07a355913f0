"""The models in one process's memory. Each loads on its first use."""

import os
import threading
from pathlib import Path

from scorekit.judges.local.runtime.models import Model
from scorekit.judges.local.runtime.shutdown import Gate

_MAX_TOKENS = 512


class Sessions:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._loaded: dict[Model, _Session] = {}
        self._loading = threading.Lock()
        self._gate = Gate()

    def run(self, model: Model, texts: tuple[str, ...]) -> list[float]:
        if model not in self._loaded:
            with self._loading:
                if model not in self._loaded:
                    self._loaded[model] = self._load(model)
        with self._gate.passed():
            return self._loaded[model].run(texts)

    def _load(self, model: Model) -> "_Session":
        # Both libraries report usage unless told not to, and read these as they are imported.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from scorekit.judges.local.runtime.preparation import GRAPH, TOKENIZER, prepare

        files = prepare(model, self._folder)
        with self._gate.passed():
            return _Session(files / GRAPH, files / TOKENIZER)


class _Session:
    def __init__(self, graph: Path, tokenizer: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        # Several texts at once, a thread each, go faster than one text on several threads.
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        self._graph = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        settings = Tokenizer.from_file(tokenizer)
        settings.padding, settings.truncation = None, Truncation(max_length=_MAX_TOKENS)
        self._tokenizer = settings.compile()

    def run(self, texts: tuple[str, ...]) -> list[float]:
        valid = [text.encode(errors="replace").decode() for text in texts]
        # A "[SEP]" in the user's text stays text.
        tokens = self._tokenizer.encode(valid if len(valid) > 1 else valid[0], encode_special_tokens=True)
        (output,) = self._graph.run(None, {"ids": tokens.ids, "types": tokens.type_ids})
        return list(output[0].tolist())
