"""A new library or format is one module and one line in a list."""

import inspect
import sys
from dataclasses import fields
from types import SimpleNamespace
from typing import Any, Literal, get_args, get_origin

import pytest
from numpy.testing import assert_allclose

import pdpreport
from pdpreport.config.settings import Settings
from pdpreport.libraries import LIBRARIES
from pdpreport.libraries.common.adapter import Adapter, Library
from pdpreport.render.blocks import Lines, plain_text, walk
from pdpreport.render.formats import FORMATS
from tests.support import html_text, run_cli


class Slope:
    __module__ = "slopes"

    def __init__(self, slope):
        self.score = lambda rows: slope * rows["age"]


def test_a_new_library_is_recognised_loaded_and_called(work, monkeypatch):
    entry = Library(
        ("slopes",),
        lambda model: Adapter(model, "slope", model.score, columns=("age",)),
        lambda path, start: Slope(float(start[6:])) if start.startswith(b"slope ") else None,
    )
    monkeypatch.setitem(sys.modules, "pdpreport.libraries.slopes", SimpleNamespace(LIBRARY=entry))
    monkeypatch.setattr("pdpreport.libraries.common.dispatch.LIBRARIES", {"slopes": "Slopes", **LIBRARIES})
    (work / "model.slope").write_text("slope 3")
    run_cli("build", "model.slope", "data.csv", "-o", "out.json")
    curve = pdpreport.load("out.json").table("pd")
    assert_allclose(curve["pd"], 3 * curve["value"])


def test_a_new_format_gets_the_worded_document(report, tmp_path, monkeypatch):
    def write(publication):
        (notes,) = (block for block in walk(publication.sections["methods"]) if isinstance(block, Lines))
        return "\n".join(plain_text(text) for _, text in notes.lines).encode()

    monkeypatch.setitem(sys.modules, "pdpreport.render.formats.notes", SimpleNamespace(write=write))
    monkeypatch.setitem(FORMATS, ".txt", "notes")
    report.save(tmp_path / "out.txt")
    notes, page = (tmp_path / "out.txt").read_text(encoding="utf-8").splitlines(), html_text(report, tmp_path)
    assert len(notes) > 5
    assert all(note in page for note in notes)


def test_the_public_names():
    assert issubclass(pdpreport.PdpReportWarning, UserWarning)
    assert all(hasattr(pdpreport, name) for name in pdpreport.__all__)


@pytest.mark.parametrize("function", [pdpreport.explain, pdpreport.partial_dependence])
def test_each_setting_is_a_typed_keyword(function):
    parameters = list(inspect.signature(function).parameters.values())[-len(fields(Settings)) - 1 : -1]
    assert [parameter.name for parameter in parameters] == [setting.name for setting in fields(Settings)]
    for parameter, setting in zip(parameters, fields(Settings), strict=True):
        assert (parameter.kind, parameter.default) == (parameter.KEYWORD_ONLY, None)
        assert parameter.annotation not in (parameter.empty, Any)
        assert choices(parameter.annotation) == choices(setting.type)
        with pytest.raises(pdpreport.PdpReportError, match=f"The setting {setting.name} cannot be"):
            function(len, [[0]], **{setting.name: [[[[]]]]})
    with pytest.raises(pdpreport.PdpReportError, match=r"Unknown setting 'grid_point'.*grid_points"):
        function(len, [[0]], grid_point=3)


def choices(annotation):
    if get_origin(annotation) is Literal:
        return set(get_args(annotation))
    return set().union(*map(choices, get_args(annotation)))


def test_explain_documents_each_setting_in_its_own_words():
    text = " ".join(pdpreport.explain.__doc__.split())
    for setting in fields(Settings):
        has_default = isinstance(setting.default, int | str | tuple) and setting.default != ()
        default = f" Default: {setting.default!r}.".replace("'", '"') if has_default else ""
        assert f" {setting.name}: {setting.metadata['help']}{default}" in text
