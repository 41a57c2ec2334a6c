"""What this processor can do at best, and what one token of the built-in writer needs."""

import math
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from swim import builtin
from swim.models.onnx_cache import converted
from swim.models.onnx_session import open_session
from swim.writing.card import WriterCard

_SIDE = 1536
_BYTES_A_CORE = 1 << 29  # far more than any cache holds
_TRIES = 8


def _best_seconds(work, cores):
    """For every core to do `work` once."""
    seconds = []
    with ThreadPoolExecutor(cores) as pool:
        for _ in range(_TRIES):
            started = time.perf_counter()
            list(pool.map(work, range(cores)))
            seconds.append(time.perf_counter() - started)
    return min(seconds)


def _multiply_adds_a_second(cores):
    rng = np.random.default_rng(0)
    weights = numpy_helper.from_array(rng.integers(-64, 64, (_SIDE, _SIDE), np.int8), "weights")
    source = helper.make_tensor_value_info("source", TensorProto.UINT8, None)
    product = helper.make_tensor_value_info("product", TensorProto.INT32, None)
    node = helper.make_node("MatMulInteger", ["source", "weights"], ["product"])
    graph = helper.make_graph([node], "product", [source], [product], [weights])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)
    session, inputs = open_session(model.SerializeToString()), rng.integers(0, 256, (_SIDE, _SIDE), np.uint8)
    return cores * _SIDE**3 / _best_seconds(lambda _: session.run(None, {"source": inputs}), cores)


def _bytes_a_second(cores):
    """The better of a plain scan and a BLAS product, which reads two streams at once."""
    blocks = [np.ones((2, _BYTES_A_CORE // 8), np.float32) for _ in range(cores)]
    readers = (lambda core: blocks[core].view(np.int32).max(), lambda core: blocks[core][0] @ blocks[core][1])
    return cores * _BYTES_A_CORE / min(_best_seconds(read, cores) for read in readers)


def _token_needs():
    """The multiply-adds and bytes of the int8 matrices in the converted model. Attention and sampling are left out."""
    card = WriterCard.load(builtin.WRITER)
    graph = onnx.load(
        converted(card.base, card.revision, builtin.WRITER) / "model.onnx", load_external_data=False
    ).graph
    saved = {tensor.name: tensor for tensor in graph.initializer}
    multiply_adds = size = 0
    for node in graph.node:
        if "MatMul" in node.op_type and node.op_type != "MatMul" and node.input[1] in saved:
            shape = {attribute.name: attribute.i for attribute in node.attribute}
            stored = math.prod(saved[node.input[1]].dims)
            multiply_adds += shape["K"] * shape["N"] if node.op_type == "MatMulNBits" else stored
            size += stored
    return {"multiply_adds": multiply_adds, "size": size}


def measure(cores):
    return _token_needs() | {"matrix_rate": _multiply_adds_a_second(cores), "bandwidth": _bytes_a_second(cores)}
