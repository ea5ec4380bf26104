"""ONNX Runtime's side: XLM-R's first layers as its fused operators, quantised by its own tool.

These are the operators that its optimiser makes of an exported BERT. Building the graph from them
leaves no doubt that each layer is fused.
"""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from encoder import Array, encoding, load_xlmr
from worker import Job, Run, serve

onnx, runtime, quantization = map(
    import_module, ("onnx", "onnxruntime", "onnxruntime.quantization")
)
BATCH_SUBWORDS = 256


def layers_as_onnx(model: Any) -> Any:
    """Return a graph from padded embeddings and their lengths to the last layer's states."""
    nodes, weights, config = list[Any](), list[Any](), model.config

    def node(kind: str, *inputs: str | torch.Tensor, **attributes: object) -> str:
        names = []
        for given in inputs:
            if not isinstance(given, str):
                weights.append(onnx.numpy_helper.from_array(given.numpy(), f"w{len(weights)}"))
            names.append(given if isinstance(given, str) else weights[-1].name)
        domain, output = "" if kind == "MatMul" else "com.microsoft", f"x{len(nodes)}"
        nodes.append(
            onnx.helper.make_node(kind, names, [output], output, None, domain, **attributes)
        )
        return output

    def residual(output: Any, update: str, x: str) -> str:
        norm, product = output.LayerNorm, node("MatMul", update, output.dense.weight.T)
        inputs = product, x, norm.weight, norm.bias, output.dense.bias
        return node("SkipLayerNormalization", *inputs, epsilon=norm.eps)

    x = "embeddings"
    for layer in model.encoder.layer:
        attention, dense = layer.attention.self, layer.intermediate.dense
        roles = attention.query, attention.key, attention.value
        weight, bias = torch.cat([r.weight for r in roles]).T, torch.cat([r.bias for r in roles])
        read = node("Attention", x, weight, bias, "lengths", num_heads=config.num_attention_heads)
        x = residual(layer.attention.output, read, x)
        hidden = node("BiasGelu", node("MatMul", x, dense.weight.T), dense.bias)
        x = residual(layer.output, hidden, x)

    value, types = onnx.helper.make_tensor_value_info, onnx.TensorProto
    shape = "batch", "position", config.hidden_size
    inputs = value("embeddings", types.FLOAT, shape), value("lengths", types.INT32, ["batch"])
    graph = onnx.helper.make_graph(nodes, "xlmr", inputs, [value(x, types.FLOAT, shape)], weights)
    versions = [onnx.helper.make_opsetid(*each) for each in (("", 17), ("com.microsoft", 1))]
    return onnx.helper.make_model(graph, opset_imports=versions, ir_version=8)


def encode_world(job: Job) -> Iterator[Run]:
    model, options = load_xlmr(), runtime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    with TemporaryDirectory() as folder:
        quantization.quantize_dynamic(
            layers_as_onnx(model),
            file := Path(folder, "int8.onnx"),
            per_channel=True,
            # Without VNNI, its sums of 8-bit weights overflow.
            reduce_range=not torch.cpu.get_capabilities().get("avx512_vnni"),
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
        session = runtime.InferenceSession(file, options, ["CPUExecutionProvider"])

    def states(ids: Array, mask: Array) -> Array:
        embeddings = model.embeddings(input_ids=torch.from_numpy(ids)).numpy()
        given = {"embeddings": embeddings, "lengths": mask.sum(axis=1, dtype=np.int32)}
        return session.run(None, given)[0][mask]

    return encoding(job, states, BATCH_SUBWORDS)


if __name__ == "__main__":
    serve(encode_world)
