"""The forward passes of the judge's encoders, as ONNX graphs, so that torch is not needed.

Each takes one text at a time: on a CPU, padding a batch costs more than batching saves.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto
from safetensors import safe_open

from scorekit.judges.local.runtime.graph import Graph, Value


def convert(checkpoint: Path, layers: Sequence[int], graph_file: Path) -> None:
    """Write the graph of a transformers checkpoint, with its weights in a file beside it.

    Its outputs are the `logits`, and each token's `states` after the given layers, which count from 1.
    """
    config = json.loads((checkpoint / "config.json").read_bytes())
    families: dict[str, type[Bert]] = {"bert": Bert, "deberta-v2": Deberta}
    family = families[config["model_type"]]
    with (
        safe_open(checkpoint / "model.safetensors", "numpy") as tensors,
        graph_file.with_suffix(".weights").open("wb") as weights,
    ):
        graph = Graph(weights)
        model = family(graph, config, tensors)
        states = model.encode()
        wanted = graph.op("Concat", *(states[layer] for layer in layers), axis=1)
        graph.save({"logits": model.classify(states[-1]), "states": wanted}, graph_file)


class Bert:
    prefix = "bert."
    pooling = "Tanh"
    projection = "attention.self.{}"
    attention_terms = 1

    def __init__(self, graph: Graph, config: dict[str, Any], tensors: Any) -> None:
        self.graph, self.op, self.config, self.tensors = graph, graph.op, config, tensors
        self.names = {name.removeprefix(self.prefix): name for name in tensors.keys()}  # noqa: SIM118
        self.heads = config["num_attention_heads"]
        self.head_size = config["hidden_size"] // self.heads
        self.positions = self.op("Range", 0, self.op("Size", "ids"), 1)

    def encode(self) -> list[Value]:
        """The embeddings, then the states after each layer."""
        states = [self.normalize(self.embed(), "embeddings.LayerNorm")]
        for layer in (f"encoder.layer.{n}." for n in range(self.config["num_hidden_layers"])):
            states.append(self.feed_forward(states[-1], self.attend(states[-1], layer), layer))
        return states

    def classify(self, states: Value) -> Value:
        pooled = self.op(self.pooling, self.exact_linear(self.op("Gather", states, [0]), "pooler.dense"))
        return self.exact_linear(pooled, "classifier")

    def embed(self) -> Value:
        places = self.op("Gather", self.weight("embeddings.position_embeddings.weight"), self.positions)
        types = self.op("Gather", self.weight("embeddings.token_type_embeddings.weight"), "types")
        return self.op("Sum", self.embed_words(), places, types)

    def embed_words(self) -> Value:
        table = self.tensors.get_tensor(self.names["embeddings.word_embeddings.weight"])
        rows = self.op("Gather", table.astype(np.float16, copy=False), "ids")
        return self.op("Cast", rows, to=TensorProto.FLOAT)

    def attend(self, x: Value, layer: str) -> Value:
        query, key, value = (self.project(x, layer, role) for role in ("query", "key", "value"))
        scale = np.float32((self.head_size * self.attention_terms) ** -0.5)
        attention = self.op("Softmax", self.op("Mul", self.affinities(query, key, layer), scale), axis=-1)
        by_token = self.op("Transpose", self.op("MatMul", attention, value), perm=[1, 0, 2])
        return self.op("Reshape", by_token, [-1, self.heads * self.head_size])

    def project(self, x: Value, layer: str, role: str) -> Value:
        """Shaped (heads, tokens, head size)."""
        projected = self.linear(x, layer + self.projection.format(role))
        by_token = self.op("Reshape", projected, [-1, self.heads, self.head_size])
        return self.op("Transpose", by_token, perm=[1, 0, 2])

    def affinities(self, query: Value, key: Value, layer: str) -> Value:
        return self.op("FusedMatMul", query, key, transB=1)

    def feed_forward(self, x: Value, attended: Value, layer: str) -> Value:
        x = self.add_back(x, attended, layer + "attention.output")
        return self.add_back(x, self.op("Gelu", self.linear(x, layer + "intermediate.dense")), layer + "output")

    def add_back(self, x: Value, update: Value, name: str) -> Value:
        return self.normalize(self.op("Add", self.linear(update, f"{name}.dense"), x), f"{name}.LayerNorm")

    def linear(self, x: Value, name: str) -> Value:
        weight, bias = self.parameters(name)
        return self.op("Add", self.graph.quantized_matmul(x, weight), bias)

    def exact_linear(self, x: Value, name: str) -> Value:
        return self.op("Gemm", x, *self.parameters(name), transB=1)

    def normalize(self, x: Value, name: str) -> Value:
        return self.op("LayerNormalization", x, *self.parameters(name), epsilon=self.config["layer_norm_eps"])

    def parameters(self, name: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        return self.weight(f"{name}.weight"), self.weight(f"{name}.bias")

    def weight(self, name: str) -> NDArray[np.float32]:
        return np.asarray(self.tensors.get_tensor(self.names[name]), np.float32)


class Deberta(Bert):
    """DeBERTa-v3, whose tokens attend to each other's distance as well as their content."""

    prefix = "deberta."
    pooling = "Gelu"
    projection = "attention.self.{}_proj"
    attention_terms = 3

    def __init__(self, graph: Graph, config: dict[str, Any], tensors: Any) -> None:
        super().__init__(graph, config, tensors)
        op = self.op
        distances = op("Sub", op("Unsqueeze", self.positions, [1]), op("Unsqueeze", self.positions, [0]))
        farthest = config["max_position_embeddings"] - 1
        buckets = op("Gather", self.buckets(), op("Add", op("Clip", distances, -farthest, farthest), farthest))
        # A short text uses few of the buckets, and only those are multiplied.
        lowest, highest = op("ReduceMin", buckets, keepdims=0), op("ReduceMax", buckets, keepdims=0)
        self.used = op("Range", lowest, op("Add", highest, 1), 1)
        buckets = op("Sub", buckets, lowest)
        self.from_query = op("Expand", buckets, [self.heads, 1, 1])
        self.from_key = op("Expand", op("Transpose", buckets), [self.heads, 1, 1])

    def buckets(self) -> NDArray[np.int64]:
        """The bucket of each signed distance: one each when near, and logarithmic when far."""
        span, farthest = self.config["position_buckets"], self.config["max_position_embeddings"] - 1
        near = span // 2
        distances = np.arange(-farthest, farthest + 1)
        lengths = np.maximum(np.abs(distances), 1)
        far = np.ceil(np.log(lengths / near) / np.log(farthest / near) * (near - 1)) + near
        buckets = np.where(lengths <= near, distances, np.sign(distances) * far)
        return np.asarray(np.clip(buckets + span, 0, 2 * span - 1), np.int64)

    def embed(self) -> Value:
        return self.embed_words()

    def affinities(self, query: Value, key: Value, layer: str) -> Value:
        to_distance = self.with_distances(query, layer, "key", self.from_query)
        from_distance = self.op("Transpose", self.with_distances(key, layer, "query", self.from_key), perm=[0, 2, 1])
        return self.op("Sum", super().affinities(query, key, layer), to_distance, from_distance)

    def with_distances(self, content: Value, layer: str, role: str, buckets: Value) -> Value:
        """Each token's affinity with its distance from every other. The distances' side is a constant."""
        table = self.weight("encoder.rel_embeddings.weight")
        gain, shift = self.parameters("encoder.LayerNorm")
        spread = np.sqrt(table.var(axis=1, keepdims=True) + self.config["layer_norm_eps"])
        table = (table - table.mean(axis=1, keepdims=True)) / spread * gain + shift
        weight, bias = self.parameters(layer + self.projection.format(role))
        by_head = (table @ weight.T + bias).reshape(-1, self.heads, self.head_size).transpose(1, 0, 2)
        by_bucket = self.op("FusedMatMul", content, self.op("Gather", by_head, self.used, axis=1), transB=1)
        return self.op("GatherElements", by_bucket, buckets, axis=2)
