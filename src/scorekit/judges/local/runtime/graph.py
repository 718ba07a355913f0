"""A small builder of ONNX graphs, which writes the weights to disk as it goes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import TensorProto, helper, numpy_helper
from onnx.external_data_helper import set_external_data

_RUNTIME_DOMAIN = "com.microsoft"
_RUNTIME_OPS = {"MatMulNBits", "FusedMatMul", "Gelu"}
_BLOCK = 128
_PAGE = 4096

Value = str
"""The name of a tensor in the graph."""


class Graph:
    """Maps the token `ids` and `types` of one text to named outputs."""

    def __init__(self, weights: BinaryIO) -> None:
        self._weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: Value | ArrayLike, **attributes: Any) -> Value:
        """Add a node. An input that is not a Value becomes a constant."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"{kind}_{len(self._nodes)}"
        domain = _RUNTIME_DOMAIN if kind in _RUNTIME_OPS else None
        self._nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def constant(self, values: ArrayLike) -> Value:
        array = np.asarray(values)
        name = f"constant_{len(self._constants)}"
        if array.nbytes < _PAGE:
            tensor = numpy_helper.from_array(array, name)
        else:
            # The runtime maps this file, so the unused rows of an embedding table take no memory.
            kind = helper.np_dtype_to_tensor_dtype(array.dtype)
            tensor = TensorProto(name=name, data_type=kind, dims=array.shape, raw_data=b"")
            self._weights.write(bytes(-self._weights.tell() % _PAGE))
            set_external_data(tensor, Path(self._weights.name).name, self._weights.tell(), array.nbytes)
            tensor.ClearField("raw_data")
            self._weights.write(np.ascontiguousarray(array).data)
        self._constants.append(tensor)
        return name

    def quantized_matmul(self, x: Value, weight: NDArray[np.float32]) -> Value:
        """x @ weight.T in int8, with a scale for each block. One scale a row wrecks DeBERTa's logits."""
        outputs, inputs = weight.shape
        blocks = weight.reshape(outputs, -1, _BLOCK)
        scales = np.abs(blocks).max(axis=2, keepdims=True) / 127 + 1e-12
        quantized = (np.round(blocks / scales) + 128).astype(np.uint8)
        shape = {"K": inputs, "N": outputs, "bits": 8, "block_size": _BLOCK}
        return self.op("MatMulNBits", x, quantized, scales.ravel(), accuracy_level=4, **shape)

    def save(self, outputs: Mapping[str, Value], path: Path) -> None:
        graph = helper.make_graph(
            [*self._nodes, *(helper.make_node("Identity", [value], [name]) for name, value in outputs.items())],
            "encoder",
            [helper.make_tensor_value_info(name, TensorProto.INT64, ["tokens"]) for name in ("ids", "types")],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        path.write_bytes(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())
