"""Builds an 8-bit ONNX graph from a BERT checkpoint in safetensors format.

The graph is written by hand because many sentence models are published only as safetensors, and the libraries that run
or export those (sentence-transformers, Optimum) need PyTorch, while those that avoid it (fastembed) need a ready ONNX
file. It also lets the word embedding table, which is four fifths of a multilingual model, stay on disk:
the graph takes its rows as an input.
"""

import json
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

from gateway.memory.index.encoder import Floats

_FUSED = "com.microsoft"
# Weights use seven bits, because sums of full 8-bit products saturate on processors without VNNI.
_WEIGHT_RANGE = 63


def build_graph(folder: Path) -> bytes:
    """Returns a model that maps embeddings to one vector per token or, for a cross-encoder, to one score."""
    return _Checkpoint(folder).graph()


class _Checkpoint:
    def __init__(self, folder: Path) -> None:
        self._config = json.loads((folder / "config.json").read_bytes())
        if (self._config.get("model_type"), self._config.get("hidden_act")) != ("bert", "gelu"):
            raise ValueError("only BERT models can be read from safetensors; export this one to onnx/model.onnx")
        self._file = cast(Any, safe_open(folder / "model.safetensors", "np"))
        self._prefix = "bert." if "classifier.weight" in self._file.keys() else ""  # noqa: SIM118

    def graph(self) -> bytes:
        graph = _Graph(self._config["layer_norm_eps"])
        state = graph.normalise("words", "places", *self._layer("embeddings.LayerNorm"))
        for number in range(self._config["num_hidden_layers"]):
            state = self._encoder_layer(graph, state, f"encoder.layer.{number}")
        if self._prefix:
            first = graph.add("Gather", state, np.array(0), axis=1)
            pooled = graph.add("Tanh", graph.add("Gemm", first, *self._layer("pooler.dense"), transB=1))
            head = [self._file.get_tensor(f"classifier.{part}").astype(np.float32) for part in ("weight", "bias")]
            state = graph.add("Gemm", pooled, *head, transB=1)
        return graph.serialise(["words", "places"], state)

    def _encoder_layer(self, graph: "_Graph", state: str, name: str) -> str:
        heads = self._config["num_attention_heads"]
        parts = [graph.dense(state, *self._layer(f"{name}.attention.self.{p}")) for p in ("query", "key", "value")]
        attended = graph.add("MultiHeadAttention", *parts, domain=_FUSED, num_heads=heads)
        attended = graph.dense(attended, *self._layer(f"{name}.attention.output.dense"))
        state = graph.normalise(attended, state, *self._layer(f"{name}.attention.output.LayerNorm"))
        wide = graph.add("Gelu", graph.dense(state, *self._layer(f"{name}.intermediate.dense")), domain=_FUSED)
        narrow = graph.dense(wide, *self._layer(f"{name}.output.dense"))
        return graph.normalise(narrow, state, *self._layer(f"{name}.output.LayerNorm"))

    def _layer(self, name: str) -> tuple[Floats, Floats]:
        return self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")

    def _tensor(self, name: str) -> Floats:
        return np.asarray(self._file.get_tensor(self._prefix + name), np.float32)


class _Graph:
    """Collects ONNX nodes and constants. Each method that adds a node returns the name of its output."""

    def __init__(self, epsilon: float) -> None:
        self._epsilon = epsilon
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        output = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def dense(self, state: str, weight: Floats, bias: Floats) -> str:
        scale = np.maximum(np.abs(weight).max(axis=1), 1e-12) / _WEIGHT_RANGE
        codes = np.rint(weight.T / scale).astype(np.int8)
        return self.add("DynamicQuantizeMatMul", state, codes, scale, "", bias, domain=_FUSED)

    def normalise(self, state: str, skip: str, weight: Floats, bias: Floats) -> str:
        return self.add("SkipLayerNormalization", state, skip, weight, bias, domain=_FUSED, epsilon=self._epsilon)

    def serialise(self, inputs: list[str], output: str) -> bytes:
        given = [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, "tokens", "width"]) for name in inputs]
        result = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "bert", given, [result], self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return bytes(helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString())

    def _constant(self, values: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(values, f"constant{len(self._constants)}"))
        return str(self._constants[-1].name)
