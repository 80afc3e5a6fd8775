"""Join an adapter, an encoder and the user's settings into the `Predictor` that is swept."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.config.settings import Scale
from pdpreport.errors import PdpReportError
from pdpreport.inputs.calling import InputEncoder, as_matrix, call_model, probe_rows
from pdpreport.inputs.exposure import Adjustment
from pdpreport.inputs.outputs import Outputs
from pdpreport.inputs.problem import Predictor
from pdpreport.libraries.common.adapter import Adapter
from pdpreport.libraries.common.links import measured_link, to_margin, to_response
from pdpreport.results.explanation import Link

_CHECK_EVERY = 17  # rows; a prime, so as not to meet the same grid point each time


@dataclass(frozen=True)
class _Calls:
    adapter: Adapter
    encoder: InputEncoder
    outputs: Outputs
    link: Link
    adjustment: Adjustment

    def response(self, rows: pd.DataFrame) -> Floats:
        if self.adjustment.offset and not self.adapter.offset_keyword:
            response = to_response(self._shifted_margin(rows), self.link)
        else:
            response = self.own_response(rows)
        return response / _column(rows, self.adjustment.divisor) if self.adjustment.divisor else response

    def margin(self, rows: pd.DataFrame) -> Floats:
        margin, divisor = self._shifted_margin(rows), self.adjustment.divisor
        return margin - np.log(_column(rows, divisor)) if divisor else margin

    def own_response(self, rows: pd.DataFrame) -> Floats:
        is_probability = self.outputs.quantity == "probability"
        response = self._call(self.adapter.response, rows, total=1.0 if is_probability else 0.0)
        if is_probability and (response.min() < -1e-5 or response.max() > 1 + 1e-5):
            raise PdpReportError("It gave numbers outside 0 to 1, which cannot be probabilities.")
        return response

    def own_margin(self, rows: pd.DataFrame) -> Floats:
        if self.adapter.margin is None:
            return to_margin(self.own_response(rows), self.link)
        return self._call(self.adapter.margin, rows, total=0.0)

    def _shifted_margin(self, rows: pd.DataFrame) -> Floats:
        margin = self.own_margin(rows)
        if self.adapter.margin:
            self._check_margin(rows.iloc[::_CHECK_EVERY], margin[::_CHECK_EVERY])
        if not self.adjustment.offset or self.adapter.offset_keyword:
            return margin
        signs = np.array([-1.0, 1.0] if self.outputs.are_classes else [1.0])
        return np.asarray(margin + _column(rows, self.adjustment.offset) * signs)

    def _check_margin(self, rows: pd.DataFrame, margin: Floats) -> None:
        """The link was measured on real rows, and the model may do more to changed ones."""
        if not np.allclose(
            to_response(margin, self.link), self.own_response(rows), 1e-4, 1e-5, equal_nan=True
        ):
            raise PdpReportError(
                "Its margin does not lead to its own prediction for some rows. "
                'Use scale="response" without an offset.'
            )

    def _call(self, method: Callable[..., Any], rows: pd.DataFrame, total: float) -> Floats:
        """Of two classes a model may give the second only. The first is what is left of `total`."""
        keyword, offset = self.adapter.offset_keyword, self.adjustment.offset
        options = {keyword: _column(rows, offset).ravel()} if keyword and offset else {}
        answer = as_matrix(call_model(method, self.encoder(rows), **options), len(rows))
        count = len(self.outputs.labels)
        if self.outputs.are_classes and answer.shape[1] == 1 and count == 2:
            return np.hstack([total - answer, answer])
        if answer.shape[1] != count:
            raise PdpReportError(f"It gave {answer.shape[1]} numbers for each row, and {count} before.")
        return answer


def make_predictor(
    adapter: Adapter,
    encoder: InputEncoder,
    outputs: Outputs,
    adjustment: Adjustment,
    scale: Scale,
    frame: pd.DataFrame,
) -> Predictor:
    calls = _with_link(_Calls(adapter, encoder, outputs, adapter.link, adjustment), probe_rows(frame))
    if adjustment.offset:
        _check_offset(calls)
    if scale == "relativity":
        _check_ratios(adapter, outputs)
    if scale == "link":
        calls = _on_link_scale(calls)
    has_margin = scale == "link" or calls.link in ("logit", "softmax", "log")
    return Predictor(
        model=adapter.fitted,
        description=adapter.description,
        prepare=encoder,
        read_trees=adapter.read_trees,
        response=calls.response,
        margin=calls.margin if has_margin else None,
        quantity=outputs.quantity,
        link=calls.link,
        scale="link" if scale == "link" else "response",  # a relativity is a ratio of responses
        labels=outputs.labels,
        names=outputs.names,
        shown=outputs.shown,
        classes=len(outputs.labels) if outputs.are_classes else 0,
        batch_rows=adapter.batch_rows,
        read_linear=adapter.read_linear,
        offset=adjustment.offset,
        divisor=adjustment.divisor,
        task=outputs.task,
        quantile=outputs.quantile,
        quantiles=outputs.quantiles,
        threshold=outputs.threshold,
    )


def _with_link(calls: _Calls, rows: pd.DataFrame) -> _Calls:
    if calls.adapter.margin is None:
        return calls
    try:
        link = measured_link(calls.own_margin(rows), calls.own_response(rows))
    except Exception:  # not every model that has the method can answer it, and curves rarely need it
        link = "other"
    margin = None if link == "other" else calls.adapter.margin
    return replace(calls, link=link, adapter=replace(calls.adapter, margin=margin))


def _on_link_scale(calls: _Calls) -> _Calls:
    if calls.link in ("logit", "softmax", "log") and (calls.link == "log" or not calls.adjustment.divisor):
        return calls
    if calls.outputs.quantity == "probability":
        return replace(calls, link="logit", adapter=replace(calls.adapter, margin=None))
    hint = "" if calls.adapter.quantity else " If it gives probabilities, name the classes in class_names."
    raise PdpReportError(
        f'scale="link" needs probabilities or a model with a log or logit link, and this '
        f'{calls.adapter.description} has neither. Use scale="response".{hint}'
    )


def _check_ratios(adapter: Adapter, outputs: Outputs) -> None:
    """A ratio means something only where the prediction's zero does."""
    undoing = (
        "or give a function that undoes that, such as lambda rows: np.exp(model.predict(rows)) for a log"
    )
    if adapter.formula_target and not adapter.formula_target.keeps_ratios:
        cause, remedy = f"The model predicts {adapter.formula_target.name}", f", {undoing}"
    elif adapter.is_logarithm:
        cause, remedy = "The model predicts a logarithm", f", {undoing}"
    elif outputs.quantity != "probability" and (outputs.quantity != "value" or outputs.task == "ranking"):
        cause, remedy = "The model gives a score", ""
    else:
        return
    raise PdpReportError(f'{cause}, whose ratios are no relativities. Use scale="response"{remedy}.')


def _check_offset(calls: _Calls) -> None:
    outputs = calls.outputs
    has_one_margin = len(outputs.labels) == (2 if outputs.are_classes else 1)
    is_plain_value = outputs.quantity == calls.adapter.quantity == "value" and calls.link == "identity"
    if not (
        has_one_margin and (calls.adapter.offset_keyword or is_plain_value or calls.link in ("log", "logit"))
    ):
        raise PdpReportError(
            f"This {calls.adapter.description} has no single margin to add an offset to, and does not read "
            f"{calls.adjustment.offset!r} as a column. Leave out offset."
        )


def _column(rows: pd.DataFrame, name: str) -> Floats:
    return np.array(rows[name], dtype=float).reshape(-1, 1)
