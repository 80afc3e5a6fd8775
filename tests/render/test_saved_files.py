"""What a saved file keeps: its access, its recipients, its lists and its values."""

import email
import email.policy
import os
import zipfile
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pytest

import pdpreport
from pdpreport import PdpReportError
from pdpreport.render.formats import pdf
from pdpreport.runs.destination import write_files
from tests.support import library, normal_frame


def report_of(rows=None, model=lambda rows: rows["a"], **given):
    return pdpreport.explain(model, normal_frame(60, "a") if rows is None else rows, jobs=1, **given)


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664, 0o444], ids=oct)
def test_a_rewritten_file_keeps_its_mode_and_a_new_one_gets_the_usual(tmp_path, mode):
    old, new, usual = tmp_path / "old.json", tmp_path / "new.json", tmp_path / "usual"
    old.write_bytes(b"old"), usual.write_bytes(b"")
    old.chmod(mode)
    os.utime(old, (0, 0))
    write_files({old: b"1", new: b"2"})
    assert (old.read_bytes(), old.stat().st_mode & 0o777, old.stat().st_mtime > 0) == (b"1", mode, True)
    assert new.stat().st_mode == usual.stat().st_mode
    assert set(tmp_path.iterdir()) == {old, new, usual}


@pytest.mark.parametrize(
    ("call", "first", "state"),
    [
        ("open", b"old", "No file was changed"),
        ("replace", b"new", r"Written: '[^']*r.json'. Not written: '[^']*r.xlsx', '[^']*r.csv'"),
    ],
)
def test_a_locked_file_is_named_with_the_state_of_the_others(tmp_path, monkeypatch, call, first, state):
    paths, unlocked = [tmp_path / name for name in ("r.json", "r.xlsx", "r.csv")], getattr(Path, call)
    write_files(dict.fromkeys(paths, b"old"))

    def locked(path, *arguments):
        assert path.parent == tmp_path  # a draft lies beside its target
        if paths[1] in (path, *arguments):
            raise PermissionError(13, "Access is denied")
        return unlocked(path, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Path, call, locked)
        with pytest.raises(PdpReportError, match=f"r.xlsx': Access is denied. If another program.*{state}"):
            write_files(dict.fromkeys(paths, b"new"))
    assert [path.read_bytes() for path in paths] == [first, b"old", b"old"]
    assert set(tmp_path.iterdir()) == set(paths)


def recipients(reviewers, folder, monkeypatch):
    monkeypatch.setattr(pdf, "write", lambda publication: b"%PDF")
    report_of(config={"report": {"reviewers": reviewers}}).save(folder / "r.eml")
    message = email.message_from_bytes((folder / "r.eml").read_bytes(), policy=email.policy.default)
    return [(person.display_name, person.addr_spec) for person in message["To"].addresses]


def test_every_reviewer_is_on_the_to_line_wherever_it_folds(tmp_path, monkeypatch):
    names = ["José Núñez", "Núñez, José", "Risk, Models and Validation, " * 4 + "Ltd."]
    people = [
        person
        for length in range(45, 62)
        for person in (
            ("V" * length, f"v{length}@example.org"),
            (names[length % 3], f"j{length}@example.org"),
        )
    ]
    reviewers = [*(f"{name} <{address}>" for name, address in people), "Audit", "Ute <ute@bücher.example>"]
    assert recipients(reviewers, tmp_path, monkeypatch) == [*people, ("Ute", "ute@xn--bcher-kva.example")]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("a@example.org, b@example.org", "several addresses"),
        ("Ann <a@example.org>; Bo <b@example.org>", "several addresses"),
        ("Ann (a@example.org)", "is not valid"),
        ("Ann Lee a@example.org", "is not valid"),
    ],
)
def test_an_entry_that_would_lose_an_address_is_refused(tmp_path, monkeypatch, entry, message):
    with pytest.raises(PdpReportError, match=message):
        recipients([entry], tmp_path, monkeypatch)


@pytest.mark.parametrize("lacks", ["style", "style and lists", "bullet"])
def test_lists_have_bullets_in_a_template_without_them(tmp_path, lacks):
    house = docx.Document()
    if lacks == "bullet":
        house.styles["List Bullet"].element.pPr._remove_numPr()
    else:
        house.styles["List Bullet"].delete()
    if "lists" in lacks:
        rels = house.part.rels
        del rels[next(key for key in rels if rels[key].reltype.endswith("numbering"))]
    house.save(tmp_path / "house.docx")
    report = report_of(config={"sections": [{"title": "Use", "text": "- lending"}]})
    report.save(tmp_path / "r.docx", word_template=tmp_path / "house.docx", detail="brief")

    made = docx.Document(tmp_path / "r.docx")
    style = next(paragraph.style for paragraph in made.paragraphs if paragraph.style.name == "List Bullet")
    lists = made.part.numbering_part.element
    kind = lists.num_having_numId(style.element.pPr.numPr.numId.val).abstractNumId.val
    assert lists.xpath(f"w:abstractNum[@w:abstractNumId={kind}]/w:lvl/w:numFmt/@w:val") == ["bullet"]
    with zipfile.ZipFile(tmp_path / "r.docx") as archive:
        assert len(archive.namelist()) == len(set(archive.namelist()))


def test_values_that_excel_cannot_hold_are_text(tmp_path):
    days = pd.to_datetime(["1850-06-01", "1899-12-31", "1900-02-28", "1900-03-01"])
    rows = pd.DataFrame({"built": np.tile(days, 20), "code": np.repeat([7, 10**15 + 1], 40)})
    report = report_of(rows, lambda rows: rows["built"].dt.year + rows["code"] % 2)
    report.save(tmp_path / "r.xlsx")
    sheet = library("openpyxl").load_workbook(tmp_path / "r.xlsx")["pd"]
    assert [row[2].value for row in sheet.iter_rows(min_row=2)] == [
        *("1850-06-01", "1899-12-31", "1900-02-28", days[3].to_pydatetime()),
        *(7, "1000000000000001"),
    ]
