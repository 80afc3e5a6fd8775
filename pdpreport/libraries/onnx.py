"""ONNX graphs, run by ONNX Runtime."""

import os
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.errors import PdpReportError, first_line
from pdpreport.libraries.common.adapter import Adapter, Expect, Library, expect_each
from pdpreport.libraries.common.optional import require

_CLASS_ATTRIBUTES = ("classlabels_strings", "classlabels_int64s", "classlabels_ints")
_LEVEL_ATTRIBUTES = ("cats_strings", "cats_int64s", "keys_strings", "keys_int64s")
_UNCHANGING = ("Cast", "Identity", "Reshape")


class _Runner:
    """A session cannot be pickled, so each process opens its own from the graph's bytes."""

    def __init__(self, graph: bytes, inputs: dict[str, tuple[Any, int]], output: str) -> None:
        self.graph, self.inputs, self.output = graph, inputs, output

    def __reduce__(self) -> tuple[Any, ...]:
        return _Runner, (self.graph, self.inputs, self.output)

    @cached_property
    def session(self) -> Any:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it reports its use unless this is set when it starts
        runtime = require("onnxruntime", "ONNX models")
        runtime.disable_telemetry_events()
        return runtime.InferenceSession(self.graph, providers=["CPUExecutionProvider"])

    def __call__(self, data: Any) -> Any:
        is_one_matrix = not isinstance(data, pd.DataFrame) or list(data.columns) != list(self.inputs)
        feed = {
            name: _tensor(data if is_one_matrix else data[name], dtype, rank)
            for name, (dtype, rank) in self.inputs.items()
        }
        return self.session.run([self.output], feed)[0]


def adapt(model: Any) -> Adapter:
    onnx = require("onnx", "ONNX models")
    if not isinstance(model, onnx.ModelProto):  # a session
        model = (
            onnx.load(model._model_path) if model._model_path else onnx.load_from_string(model._model_bytes)
        )
    graph = model.graph
    constants = {tensor.name for tensor in graph.initializer}
    inputs = {one.name: one.type.tensor_type for one in graph.input if one.name not in constants}
    types = {
        name: (onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type), len(tensor.shape.dim))
        for name, tensor in inputs.items()
    }
    widths = [tensor.shape.dim[1].dim_value if len(tensor.shape.dim) > 1 else 1 for tensor in inputs.values()]
    if max(rank for _, rank in types.values()) > 2 or (len(widths) > 1 and max(widths) > 1):
        raise PdpReportError(
            "This ONNX model takes neither one matrix nor one input for each column. "
            "Give a function from a DataFrame to its predictions, as file.py:name."
        )
    output, classes = _output(onnx, graph)
    runner = _Runner(model.SerializeToString(), types, output)
    try:
        runner.session  # noqa: B018 - opened here, so that a failure is not blamed on the rows
    except PdpReportError:
        raise
    except Exception as error:
        raise PdpReportError(f"ONNX Runtime cannot open the model. {first_line(error)}") from error
    adapter = Adapter(model, "ONNX model", runner, quantity=None, classes=classes)
    if classes:  # the output called "probabilities" may hold scores, so its values decide
        adapter = replace(adapter, response=partial(_by_class, runner, classes))
    expects = [_expect(onnx, graph, name, dtype) for name, (dtype, _) in types.items()]
    if len(inputs) > 1:
        return replace(adapter, columns=tuple(inputs), expect=partial(expect_each, expects=expects))
    return replace(adapter, width=widths[0] or None, expect=partial(expect_each, expects=expects * widths[0]))


def _output(onnx: Any, graph: Any) -> tuple[str, tuple[Any, ...]]:
    """The output to explain, and its classes. Converters give a classifier a label first, then numbers."""
    numbers = (onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE, onnx.TensorProto.FLOAT16)
    chosen = [
        one.name
        for one in graph.output
        if one.type.HasField("sequence_type") or one.type.tensor_type.elem_type in numbers
    ]
    if not chosen:
        raise PdpReportError("This ONNX model gives labels only. Export it with its probabilities or scores.")
    if chosen[0] == graph.output[0].name:
        return chosen[0], ()
    stored = [onnx.numpy_helper.to_array(one) for one in graph.initializer if one.name == "classes"]
    listed = [_attribute(onnx, node, _CLASS_ATTRIBUTES) for node in reversed(graph.node)]
    return chosen[0], next(
        filter(None, [*(_texts(array.ravel().tolist()) for array in stored[:1]), *listed]), ()
    )


def _by_class(runner: _Runner, classes: tuple[Any, ...], data: Any) -> Any:
    answer = runner(data)
    return [[row[label] for label in classes] for row in answer] if isinstance(answer, list) else answer


def _expect(onnx: Any, graph: Any, name: str, dtype: Any) -> Expect:
    """Levels are known where an input goes straight into an encoder."""
    carrying = {name}
    for node in graph.node:
        if carrying.isdisjoint(node.input):
            continue
        if levels := _attribute(onnx, node, _LEVEL_ATTRIBUTES):
            return Expect("category", levels)
        if node.op_type in _UNCHANGING:
            carrying.update(node.output)
    return Expect("category" if dtype.kind == "O" else "number")


def _attribute(onnx: Any, node: Any, names: tuple[str, ...]) -> tuple[Any, ...]:
    values = (onnx.helper.get_attribute_value(one) for one in node.attribute if one.name in names)
    return _texts(next(values, ()))


def _texts(values: Any) -> tuple[Any, ...]:
    return tuple(value.decode() if isinstance(value, bytes) else value for value in values)


def _tensor(data: Any, dtype: Any, rank: int) -> Any:
    if dtype.kind == "O":
        cells = np.asarray(data, dtype=object)
        tensor = np.where(pd.isna(cells), "", cells).astype(str).astype(object)
    else:
        numbers = np.asarray(data.astype(float))
        if dtype.kind != "f" and (numbers != np.trunc(numbers)).any():
            raise PdpReportError("Its input takes whole numbers only, with no gaps.")
        tensor = np.asarray(data if dtype.kind != "f" else numbers).astype(dtype)
    return tensor.reshape(len(tensor), -1) if rank != 1 else tensor.ravel()


def _load(path: Path, start: bytes) -> Any:
    is_onnx = ".onnx" in map(str.lower, path.suffixes)
    return require("onnx", "ONNX files").load(path, format="protobuf") if is_onnx else None


LIBRARY = Library(("onnx", "onnxruntime"), adapt, _load, has_own_threads=True, mlflow_flavour="onnx")
