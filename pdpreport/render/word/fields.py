"""The parts of Word's format that python-docx has no call for: fields, bookmarks, links and boxes."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Pt
from docx.text.paragraph import Paragraph


def element(tag: str, **attributes: object) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})


def open_field(paragraph: Paragraph, instruction: str) -> None:
    code = element("instrText")
    code.text = f" {instruction} "
    code.set(qn("xml:space"), "preserve")
    for part in (element("fldChar", fldCharType="begin"), code, element("fldChar", fldCharType="separate")):
        paragraph.add_run().element.append(part)


def close_field(paragraph: Paragraph) -> None:
    paragraph.add_run().element.append(element("fldChar", fldCharType="end"))


def add_field(paragraph: Paragraph, instruction: str, shown: str) -> None:
    """`shown` stands there until the field is first updated."""
    open_field(paragraph, instruction)
    paragraph.add_run(shown)
    close_field(paragraph)


def bookmark_name(anchor: str) -> str:
    return "report_" + re.sub(r"\W", "_", anchor)


def add_bookmark(paragraph: Paragraph, anchor: str, number: int) -> None:
    paragraph._p.append(element("bookmarkStart", id=number, name=bookmark_name(anchor)))
    paragraph._p.append(element("bookmarkEnd", id=number))


@contextmanager
def linking(paragraph: Paragraph, anchor: str = "", url: str = "") -> Iterator[None]:
    """What is added to the paragraph meanwhile leads to the anchor or the URL, if there is one."""
    before = len(paragraph._p)
    yield
    if url:
        link = element("hyperlink")
        link.set(qn("r:id"), paragraph.part.relate_to(url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
    elif anchor:
        link = element("hyperlink", anchor=bookmark_name(anchor))
    else:
        return
    link.extend(paragraph._p[before:])
    paragraph._p.append(link)


def box(paragraph: Paragraph, ink: str, tint: str) -> None:
    """Tinted, with a bar at its left. Neighbours that are boxed alike share one box."""
    borders = element("pBdr")
    for side in ("top", "left", "bottom", "right"):
        size, colour = (32, ink) if side == "left" else (4, tint)
        borders.append(element(side, val="single", sz=size, space=6, color=colour))
    paragraph.paragraph_format.left_indent, paragraph.paragraph_format.right_indent = Pt(10), Pt(6)
    for part in (borders, element("shd", val="clear", color="auto", fill=tint)):
        paragraph._p.get_or_add_pPr().insert_element_before(part, "w:spacing", "w:ind")


def update_fields_on_opening(settings: Any) -> None:
    """Only the program that lays the pages out knows their numbers."""
    if not settings.xpath("w:updateFields"):
        later = (
            "hdrShapeDefaults",
            "footnotePr",
            "endnotePr",
            "compat",
            "docVars",
            "rsids",
            "themeFontLang",
            "clrSchemeMapping",
            "decimalSymbol",
        )
        settings.insert_element_before(
            element("updateFields", val="true"), *(f"w:{tag}" for tag in later), "m:mathPr"
        )
