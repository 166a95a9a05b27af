"""DINOv2-small (Oquab and others, 2023) as an ONNX graph, built from its weights without PyTorch.

The input is `image`, 1 x 3 x height x width, with sides that are multiples of 14. The outputs, all after the final
layer norm, are `embedding` (the class token, 1 x 384) and `block1` to `block12` (1 x 384 x height/14 x width/14).
"""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

BLOCKS = 12
HEADS = 6
WIDTH = 384
PATCH = 14
TRAINED_GRID = 37

Weights = dict[str, NDArray[np.float32]]


class Graph:
    """Collects nodes. An input is another node's output, or a constant."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def __call__(self, operator: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        output = output or f"{operator}{len(self.nodes)}"
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def constant(self, value: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def parameters(self, layer: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        return self.weights[f"{layer}.weight"], self.weights[f"{layer}.bias"]

    def norm(self, x: str, layer: str) -> str:
        return self("LayerNormalization", x, *self.parameters(layer), epsilon=1e-6)

    def linear(self, x: str, layer: str, layer_scale: str = "") -> str:
        weight, bias = self.parameters(layer)
        gain = self.weights[f"{layer_scale}.lambda1"] if layer_scale else np.float32(1)
        return self("Add", self("MatMul", x, weight.T * gain), bias * gain)


def interpolation(graph: Graph, patches: str, axis: int) -> str:
    """The matrix of bicubic interpolation along one axis. Two products are far quicker than Resize on every channel."""
    identity = np.eye(TRAINED_GRID, dtype=np.float32)[None, None]
    sizes: list[Any] = [[size] for size in identity.shape]
    sizes[axis] = graph("Shape", patches, start=axis, end=axis + 1)
    return graph("Resize", identity, "", "", graph("Concat", *sizes, axis=0), mode="cubic")


def tokens_of(graph: Graph, patches: str) -> str:
    """The class token and then the patches, each with its position added."""
    positions = graph.weights["embeddings.position_embeddings"]
    trained = positions[0, 1:].T.reshape(1, WIDTH, TRAINED_GRID, TRAINED_GRID)
    narrowed = graph("MatMul", trained, interpolation(graph, patches, 3))
    placed = graph("Add", patches, graph("MatMul", interpolation(graph, patches, 2), narrowed))
    rows = graph("Transpose", graph("Reshape", placed, [1, WIDTH, -1]), perm=[0, 2, 1])
    return graph("Concat", graph.weights["embeddings.cls_token"] + positions[:, :1], rows, axis=1)


def block(graph: Graph, x: str, layer: str) -> str:
    normed = graph.norm(x, f"{layer}.norm1")
    projections = [graph.linear(normed, f"{layer}.attention.attention.{part}") for part in ("query", "key", "value")]
    # ONNX Runtime's own operator is a tenth faster over the whole network than MatMul and Softmax.
    attended = graph("MultiHeadAttention", *projections, num_heads=HEADS, domain="com.microsoft")
    x = graph("Add", x, graph.linear(attended, f"{layer}.attention.output.dense", f"{layer}.layer_scale1"))
    hidden = graph("Gelu", graph.linear(graph.norm(x, f"{layer}.norm2"), f"{layer}.mlp.fc1"))
    return graph("Add", x, graph.linear(hidden, f"{layer}.mlp.fc2", f"{layer}.layer_scale2"))


def export(weights: Weights) -> onnx.ModelProto:
    graph = Graph(weights)
    projection = graph.parameters("embeddings.patch_embeddings.projection")
    patches = graph("Conv", "image", *projection, kernel_shape=[PATCH] * 2, strides=[PATCH] * 2)
    grid_shape = graph("Shape", patches)
    x = tokens_of(graph, patches)
    outputs = [helper.make_tensor_value_info("embedding", onnx.TensorProto.FLOAT, [1, WIDTH])]
    for index in range(BLOCKS):
        x = block(graph, x, f"encoder.layer.{index}")
        normed = graph.norm(x, "layernorm")
        rows = graph("Slice", normed, [1], [np.iinfo(np.int64).max], [1])
        grid = graph("Reshape", graph("Transpose", rows, perm=[0, 2, 1]), grid_shape, output=f"block{index + 1}")
        outputs.append(helper.make_tensor_value_info(grid, onnx.TensorProto.FLOAT, [1, WIDTH, "rows", "columns"]))
    graph("Gather", normed, 0, axis=1, output="embedding")

    image = helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, [1, 3, "height", "width"])
    return helper.make_model(
        helper.make_graph(graph.nodes, "dinov2-small", [image], outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)],
        ir_version=9,
    )
