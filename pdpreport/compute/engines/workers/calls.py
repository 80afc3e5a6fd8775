"""What every kind of worker shares: the interface, one call of the model, and what is known of its code."""

import io
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from types import FunctionType
from typing import Any, Literal, Protocol

import cloudpickle
import joblib
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.compute.engines.batches import Batch
from pdpreport.inputs.problem import Predict, Predictor
from pdpreport.libraries.common.dispatch import entries

# How a model can be kept busy on several cores.
Sharing = Literal["threads", "processes", "itself"]

_THREAD_SAFE = {"_loss", "joblib", "numpy", "pandas", "pyarrow", "scipy", "sklearn", *sys.stdlib_module_names}
_OWN_THREADS = {"jax", "keras", "tensorflow", "torch"}  # besides the libraries that say so in their entries


class Workers(Protocol):
    @property
    def wave(self) -> int:
        """How many batches to hand over at a time."""

    def run(self, rows: pd.DataFrame, batches: Sequence[Batch]) -> list[Floats]:
        """The predictions of each batch. Nothing is left running on return."""

    def recover(self, error: Exception) -> None:
        """`run` raised this, yet the model predicts the same batches in this process."""


@dataclass(frozen=True)
class Call:
    """The model as a worker calls it: in the caller's scikit-learn configuration, without nested jobs."""

    predict: Predict
    configuration: dict[str, Any] | None

    def __call__(self, block: pd.DataFrame, batch: Batch) -> Floats:
        # A forest with n_jobs would also add up its trees in whichever order they finish.
        with self._configured(), joblib.parallel_config(backend="sequential"):
            return self.predict(batch.frame(block))

    def _configured(self) -> AbstractContextManager[object]:
        if self.configuration is None:
            return nullcontext()
        from sklearn import config_context

        return config_context(**self.configuration)  # type: ignore[no-any-return]


def make_call(predict: Predict) -> Call:
    get_config: Callable[[], dict[str, Any]] | None = getattr(sys.modules.get("sklearn"), "get_config", None)
    return Call(predict, get_config() if get_config else None)


def find_sharing(predictor: Predictor) -> Sharing:
    """Judged by whose code the model is made of, which pickling it reveals."""
    packages = set[str]()

    class Inspector(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, part: object) -> Any:
            if isinstance(part, type | FunctionType):
                packages.add(str(part.__module__).partition(".")[0])
            return super().reducer_override(part)

    try:
        Inspector(io.BytesIO(), protocol=5, buffer_callback=lambda array: None).dump(predictor.model)
    except Exception:  # it holds a lock, a connection or the like, so it cannot leave this process
        return "itself"
    if packages & _OWN_THREADS.union(*(entry.packages for entry in entries() if entry.has_own_threads)):
        return "itself"
    return "threads" if "sklearn" in packages and packages <= _THREAD_SAFE else "processes"
