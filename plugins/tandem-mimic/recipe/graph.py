"""Write a tuned MiniLM as an ONNX graph that holds only the changes.

MiniLM's own matrices stay in the file that users fetch: the graph names their places in it. The steps that add the
changes to them have constant inputs, so ONNX Runtime does them once, on loading.
"""

from itertools import count
from pathlib import Path

import numpy as np
import onnx
import torch
from bert import HEADS, WIDTH, Bert, Layer, Linear
from onnx import TensorProto, helper, numpy_helper

from tandem_ranker.model import encoder

BLOCK = 128


class Graph:
    def __init__(self, base: Path) -> None:
        self.nodes = []
        self.tensors = []
        self._numbers = count()
        self._bytes = base.read_bytes()
        self.base = {t.name: t for t in onnx.load(base).graph.initializer}

    def __call__(self, op: str, *inputs: str | np.ndarray | torch.Tensor, **attributes: object) -> str:
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        domain = "com.microsoft" if op in ("DynamicQuantizeMatMul", "GatherBlockQuantized") else ""
        self.nodes.append(helper.make_node(op, names, [f"n{next(self._numbers)}"], domain=domain, **attributes))
        return self.nodes[-1].output[0]

    def constant(self, value: np.ndarray | torch.Tensor) -> str:
        array = value.detach().numpy() if isinstance(value, torch.Tensor) else np.asarray(value)
        self.tensors.append(numpy_helper.from_array(array, f"c{next(self._numbers)}"))
        return self.tensors[-1].name

    def borrowed(self, name: str) -> str:
        theirs = self.base[name]
        tensor = TensorProto(name=name, dims=theirs.dims, data_type=theirs.data_type, data_location="EXTERNAL")
        place = {"location": encoder.BASE, "offset": self._bytes.index(theirs.raw_data), "length": len(theirs.raw_data)}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self.tensors.append(tensor)
        return name

    def array(self, name: str) -> np.ndarray:
        return numpy_helper.to_array(self.base[name]).astype(np.float32)

    def floats(self, x: str | np.ndarray) -> str:
        return self("Cast", x, to=TensorProto.FLOAT)

    def in_bytes(self, matrix: np.ndarray) -> str:
        scale = np.abs(matrix).max(axis=1, keepdims=True) / 127
        return self("Mul", self.floats(np.round(matrix / scale).astype(np.int8)), scale)

    def linear(self, x: str, parts: list[tuple[Linear, str]]) -> str:
        """Several layers of one input are one product."""
        merged = []
        scales = [self.array(f"{name}_scale") for _, name in parts]
        for (layer, name), scale in zip(parts, scales, strict=True):
            change = map(self.in_bytes, (layer.down.detach().numpy().T, layer.up.detach().numpy() / scale))
            # MiniLM's weights take seven bits, so the sums fit in a byte. Floats here would stay in memory.
            steps = self("QuantizeLinear", self("Gemm", *change, transA=1), np.float32(1), np.int8(0))
            merged.append(self("Add", self.borrowed(f"{name}_quantized"), steps))
            if (layer.weight.T + layer.down @ layer.up).div(torch.tensor(scale)).abs().max() > 126:
                raise ValueError(f"The changes to {name} are too large for a byte.")
        bias = torch.cat([layer.bias for layer, _ in parts])
        return self("DynamicQuantizeMatMul", x, self("Concat", *merged, axis=1), np.hstack(scales), "", bias)

    def norm(self, norm: torch.nn.LayerNorm, x: str, more: str) -> str:
        return self("LayerNormalization", self("Add", x, more), norm.weight, norm.bias, epsilon=norm.eps)

    def layer(self, x: str, layer: Layer, names: list[str]) -> str:
        *inputs, merge, widen, narrow = zip(layer.linears, names, strict=True)
        shaped = self("Reshape", self.linear(x, inputs), np.array([-1, 3, HEADS, WIDTH // HEADS]))
        heads = self("Transpose", shaped, perm=[1, 2, 0, 3])
        query, key, value = (self("Gather", heads, np.array(index)) for index in range(3))
        scores = self("MatMul", query, self("Transpose", key, perm=[0, 2, 1]))
        mixed = self("MatMul", self("Softmax", self("Mul", scores, np.float32((WIDTH // HEADS) ** -0.5))), value)
        mixed = self("Reshape", self("Transpose", mixed, perm=[1, 0, 2]), np.array([-1, WIDTH]))
        x = self.norm(layer.norms[0], x, self.linear(mixed, [merge]))
        return self.norm(layer.norms[1], x, self.linear(self("Gelu", self.linear(x, [widen])), [narrow]))

    def words(self, table: np.ndarray, own: list[int]) -> str:
        """The tuned tokens' embeddings, in four bits, and MiniLM's for the rest."""
        blocks = table[own].reshape(len(own), -1, BLOCK)
        scales = blocks.std(axis=2) / 2.9
        coarse = np.round(blocks / scales[:, :, None]).clip(-8, 7).astype(np.int8).view(np.uint8).reshape(-1, 2) & 15
        packed = (coarse[:, 0] | coarse[:, 1] << 4).tobytes()
        self.tensors.append(helper.make_tensor("own", TensorProto.INT4, (len(own), WIDTH), packed, raw=True))
        rows = np.full(len(table), -1, np.int16)
        rows[own] = range(len(own))
        row = self("Cast", self("Gather", rows, "ids"), to=TensorProto.INT64)
        ours = self("GatherBlockQuantized", "own", row, scales, gather_axis=0, quantize_axis=1, block_size=BLOCK)
        name = "embeddings.word_embeddings.weight"
        known = self("Min", "ids", np.array(self.base[f"{name}_quantized"].dims[0] - 1))
        theirs = self.floats(self("Gather", self.borrowed(f"{name}_quantized"), known))
        theirs = self("Mul", self("Sub", theirs, self.array(f"{name}_zero_point")), self.array(f"{name}_scale"))
        return self("Where", self("Unsqueeze", self("Less", row, np.array(0)), np.array([1])), theirs, ours)


def write_graph(model: Bert, own: list[int], chinese: list[str], base: Path, matrices: list[str]) -> None:
    graph = Graph(base)
    places = graph("Slice", model.places, np.array([0]), graph("Shape", "ids"))
    x = graph.norm(model.norm, graph.words(model.words.weight.detach().numpy(), own), places)
    for layer, names in zip(model.layers, np.split(np.array(matrices), len(model.layers)), strict=True):
        x = graph.layer(x, layer, names.tolist())
    mean = graph("ReduceMean", x, np.array([0]), keepdims=0)
    ids = helper.make_tensor_value_info("ids", TensorProto.INT64, [None])
    output = helper.make_tensor_value_info(mean, TensorProto.FLOAT, [WIDTH])
    written = helper.make_model(
        helper.make_graph(graph.nodes, "tandem.encoder", [ids], [output], graph.tensors),
        opset_imports=[helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)],
        ir_version=10,
        model_version=1,
    )
    helper.set_model_props(written, {"words": " ".join(chinese)})
    encoder.TUNED.write_bytes(written.SerializeToString())
