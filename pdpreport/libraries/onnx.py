"""ONNX graphs, run by ONNX Runtime."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.base.spelling import level_finder
from pdpreport.errors import PdpReportError, first_line
from pdpreport.libraries.common.adapter import Adapter, Library, require
from pdpreport.libraries.common.links import could_be_probabilities
from pdpreport.libraries.common.specs import ColumnSpec, named_specs

_CLASS_ATTRIBUTES = ("classlabels_strings", "classlabels_int64s", "classlabels_ints")
_LEVEL_ATTRIBUTES = ("cats_strings", "cats_int64s", "keys_strings", "keys_int64s")
_UNCHANGING = ("Cast", "Identity", "Reshape")
_LABELS_AGREE = 0.75  # not all: a support vector classifier's probabilities are fitted apart from its labels


@dataclass(frozen=True)
class _Runner:
    """A session cannot be pickled, so each process opens its own from the graph's bytes."""

    graph: bytes
    inputs: dict[str, tuple[Any, int]]  # the dtype and the rank of each
    output: str
    batch: int  # the one number of rows that it takes; 0 for any

    def __reduce__(self) -> tuple[Any, ...]:
        return _Runner, (self.graph, self.inputs, self.output, self.batch)

    @cached_property
    def session(self) -> Any:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it reports its use unless this is set when it starts
        runtime = require("onnxruntime", "ONNX models")
        runtime.disable_telemetry_events()
        return runtime.InferenceSession(self.graph, providers=["CPUExecutionProvider"])

    def __call__(self, data: Any, output: str | None = None) -> Any:
        is_one_matrix = not isinstance(data, pd.DataFrame) or list(data.columns) != list(self.inputs)
        feed = {
            name: _tensor(data if is_one_matrix else data[name], dtype, rank)
            for name, (dtype, rank) in self.inputs.items()
        }
        wanted, count = [output or self.output], len(data)
        if not self.batch:
            return self.session.run(wanted, feed)[0]
        # The last batch is filled up with rows from the first.
        batches = np.arange(count + -count % self.batch).reshape(-1, self.batch) % count
        parts = [self.session.run(wanted, {name: feed[name][rows] for name in feed})[0] for rows in batches]
        return (list(chain(*parts)) if isinstance(parts[0], list) else np.concatenate(parts))[:count]


def adapt(model: Any) -> Adapter:
    onnx = require("onnx", "ONNX models")
    if not isinstance(model, onnx.ModelProto):  # a session
        model = (
            onnx.load(model._model_path) if model._model_path else onnx.load_from_string(model._model_bytes)
        )
    graph = model.graph
    constants = {tensor.name for tensor in graph.initializer}
    inputs = {part.name: part.type.tensor_type for part in graph.input if part.name not in constants}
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
    batch = max(tensor.shape.dim[0].dim_value if tensor.shape.dim else 0 for tensor in inputs.values())
    runner = _Runner(model.SerializeToString(), types, output, batch)
    try:
        runner.session  # noqa: B018 - opened here, so that a failure is not blamed on the rows
    except PdpReportError:
        raise
    except Exception as error:
        raise PdpReportError(f"ONNX Runtime cannot open the model. {first_line(error)}") from error
    adapter = Adapter(model, "ONNX model", runner, quantity=None, classes=classes)
    if classes:  # the output called "probabilities" may hold scores, so its values decide
        labels = partial(runner, output=graph.output[0].name)
        adapter = replace(
            adapter,
            response=partial(_by_class, runner, classes),
            confirm=partial(_as_labelled, labels),
            decide=labels,
        )
    specs = [_column_spec(onnx, graph, name, dtype) for name, (dtype, _) in types.items()]
    if len(inputs) > 1:
        return replace(adapter, columns=tuple(inputs), find_specs=partial(named_specs, specs=specs))
    return replace(adapter, width=widths[0] or None, find_specs=partial(named_specs, specs=specs * widths[0]))


def _output(onnx: Any, graph: Any) -> tuple[str, tuple[Any, ...]]:
    """The output to explain, and its classes. Converters give a classifier a label first, then numbers."""
    numbers = (onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE, onnx.TensorProto.FLOAT16)
    chosen = [
        part.name
        for part in graph.output
        if part.type.HasField("sequence_type") or part.type.tensor_type.elem_type in numbers
    ]
    if not chosen:
        raise PdpReportError("This ONNX model gives labels only. Export it with its probabilities or scores.")
    if chosen[0] == graph.output[0].name:
        return chosen[0], ()
    stored = [onnx.numpy_helper.to_array(part) for part in graph.initializer if part.name == "classes"]
    listed = [_attribute(onnx, node, _CLASS_ATTRIBUTES) for node in reversed(graph.node)]
    return chosen[0], next(
        filter(None, [*(_texts(array.ravel().tolist()) for array in stored[:1]), *listed]), ()
    )


def _by_class(runner: _Runner, classes: tuple[Any, ...], data: Any) -> Any:
    answer = runner(data)
    return [[row[label] for label in classes] for row in answer] if isinstance(answer, list) else answer


def _as_labelled(labels: Callable[[Any], Any], adapter: Adapter, data: Any) -> Adapter:
    """Converters differ in the order and the sign of the numbers, so hold them against the model's labels."""
    find, count = level_finder(adapter.classes), len(adapter.classes)
    found = [find(label) for label in np.ravel(labels(data))]
    numbers = np.asarray(adapter.response(data), dtype=float).reshape(len(data), -1)
    if None in found or len(found) != len(data) or not np.isfinite(numbers).all():
        return adapter
    chosen = np.array([adapter.classes.index(label) for label in found])
    if count > 2:
        if numbers.shape[1] == count and (numbers.argmax(axis=1) == chosen).mean() < _LABELS_AGREE:
            raise PdpReportError(
                "Its numbers do not pick the classes that its labels give, so which is whose cannot be told. "
                "A support vector classifier scores pairs of classes: export it with probability=True."
            )
        return adapter
    total = float(could_be_probabilities(numbers))
    lead = numbers[:, -1] - (numbers[:, 0] if numbers.shape[1] > 1 else total - numbers[:, 0])
    # With both labels at hand their order decides, since the threshold may be anywhere.
    second, first = (lead[chosen == at].mean() if (chosen == at).any() else 0.0 for at in (1, 0))
    return (
        adapter if second >= first else replace(adapter, response=partial(_swapped, adapter.response, total))
    )


def _swapped(response: Callable[[Any], Any], total: float, data: Any) -> Any:
    numbers = np.asarray(response(data), dtype=float).reshape(len(data), -1)
    return numbers[:, ::-1] if numbers.shape[1] > 1 else total - numbers


def _column_spec(onnx: Any, graph: Any, name: str, dtype: Any) -> ColumnSpec:
    """Levels are known where an input goes straight into an encoder."""
    carrying = {name}
    for node in graph.node:
        if carrying.isdisjoint(node.input):
            continue
        if levels := _attribute(onnx, node, _LEVEL_ATTRIBUTES):
            return ColumnSpec("category", levels)
        if node.op_type in _UNCHANGING:
            carrying.update(node.output)
    return ColumnSpec("category", read_as="as written") if dtype.kind == "O" else ColumnSpec("number")


def _attribute(onnx: Any, node: Any, names: tuple[str, ...]) -> tuple[Any, ...]:
    values = (onnx.helper.get_attribute_value(part) for part in node.attribute if part.name in names)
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
