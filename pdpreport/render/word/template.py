"""The empty Word document that a report is written into: the user's own, or a plain one."""

import io
import zipfile
from pathlib import Path
from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.parts.numbering import NumberingPart
from docx.shared import Mm, Pt, RGBColor

from pdpreport.base.zipping import unzipped, zipped
from pdpreport.config.limits import MAX_WORD_TEMPLATE_BYTES
from pdpreport.errors import PdpReportError

TABLE, CELL, NOTE, LEAD_IN = "Report Table", "Report Cell", "Report Note", "Report Lead-in"
BULLET = "List Bullet"
_NAVY, _GREY = "0C3357", "46545F"
# Size, whether bold, colour, and the space before and after. A template's own style of that name is kept.
_STYLES = {
    "Title": (24, True, _NAVY, 0, 2),
    "Subtitle": (11, False, _GREY, 0, 8),
    "Heading 1": (15, True, _NAVY, 16, 4),
    "Heading 2": (11.5, True, _NAVY, 10, 2),
    "Caption": (9, False, _GREY, 2, 6),
    BULLET: (None, False, None, 0, 2),
    "toc 1": (None, False, None, 0, 1),
    CELL: (9, False, None, 1.5, 1.5),
    NOTE: (9, False, _GREY, 2, 4),
    LEAD_IN: (None, True, _NAVY, 8, 3),
}
_PAPER = {"A4": (210, 297), "Letter": (215.9, 279.4)}
_CONTENT = b"wordprocessingml.%s.main+xml"


def plain_template(paper: str) -> Document:
    document = docx.Document()
    section, normal = document.sections[0], document.styles["Normal"]
    section.page_width, section.page_height = map(Mm, _PAPER[paper])
    section.left_margin = section.right_margin = Mm(18)
    section.top_margin = section.bottom_margin = Mm(20)
    section.header_distance = section.footer_distance = Mm(10)
    normal.font.name, normal.font.size = "Calibri", Pt(10)
    normal.paragraph_format.space_after, normal.paragraph_format.line_spacing = Pt(4), 1.0
    for name in _STYLES:
        if name in document.styles:
            document.styles[name].delete()
    return _with_styles(document)


def open_template(path: Path) -> Document:
    """With its styles, its page, its header and its footer, and none of its text."""
    if not path.is_file():
        raise PdpReportError(f"The Word template {str(path)!r} does not exist.")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > MAX_WORD_TEMPLATE_BYTES:
                raise PdpReportError(
                    f"The Word template {str(path)!r} holds over {MAX_WORD_TEMPLATE_BYTES // 2**20} MB. "
                    "Shrink its pictures."
                )
            parts = unzipped(archive)
        # A .dotx differs from a .docx in this name alone.
        parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace(
            _CONTENT % b"template", _CONTENT % b"document"
        )
        document = docx.Document(io.BytesIO(zipped(parts)))
        _empty(document)
    except PdpReportError:
        raise
    except Exception as error:  # the readers of ZIP and of XML raise many kinds
        raise PdpReportError(
            f"The Word template {str(path)!r} is no Word file, or is damaged or protected. Save it from Word "
            "as .docx or .dotx."
        ) from error
    return _with_styles(document)


def _empty(document: Document) -> None:
    body = document.element.body
    last, sections = body.get_or_add_sectPr(), body.xpath(".//w:sectPr")
    # A section without a header or a footer of its own has that of the one before.
    references = {
        (each.tag, each.get(qn("w:type"))): each
        for section in sections
        for each in section.xpath("w:headerReference|w:footerReference")
    }
    body.clear_content()
    for reference in references.values():
        last.insert(0, reference)
    for key, relation in list(document.part.rels.items()):
        if relation.reltype.rpartition("/")[2] in (
            "image",
            "hyperlink",
            "comments",
            "chart",
            "oleObject",
            "package",
        ):
            del document.part.rels[key]


def _with_styles(document: Document) -> Document:
    styles = document.styles
    known = {str(style.name).casefold() for style in styles}
    for name, (size, is_bold, colour, before, after) in _STYLES.items():
        if name.casefold() in known:
            continue
        style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, builtin=not name.startswith("Report"))
        style.base_style = styles.default(WD_STYLE_TYPE.PARAGRAPH)
        style.font.size, style.font.bold = size and Pt(size), is_bold
        style.font.color.rgb = colour and RGBColor.from_string(colour)
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1.0
        spacing.keep_with_next = is_bold
        if name.startswith("Heading"):
            style.element.pPr.append(parse_xml(f'<w:outlineLvl {nsdecls("w")} w:val="{int(name[-1]) - 1}"/>'))
    if TABLE.casefold() not in known:
        rules = "".join(
            f'<w:{side} w:val="single" w:sz="4" w:color="D5DBE0"/>' for side in ("top", "bottom", "insideH")
        )
        margins = (
            '<w:tblCellMar><w:left w:w="0" w:type="dxa"/><w:right w:w="90" w:type="dxa"/></w:tblCellMar>'
        )
        properties = f"<w:tblPr {nsdecls('w')}><w:tblBorders>{rules}</w:tblBorders>{margins}</w:tblPr>"
        styles.add_style(TABLE, WD_STYLE_TYPE.TABLE).element.append(parse_xml(properties))
    _give_bullets(document, style_named(document, BULLET))
    return document


def _give_bullets(document: Document, style: Any) -> None:
    """A style holds no bullet of its own: it points to a list in another part of the file."""
    try:
        part: Any = document.part.part_related_by(RELATIONSHIP_TYPE.NUMBERING)
    except KeyError:
        empty = parse_xml(f"<w:numbering {nsdecls('w')}/>")
        name, package = PackURI("/word/numbering.xml"), document.part.package
        part = NumberingPart(name, CONTENT_TYPE.WML_NUMBERING, empty, package)
        document.part.relate_to(part, RELATIONSHIP_TYPE.NUMBERING)
    lists = part.element
    own = [
        number
        for source in filter(None, (style, style.base_style))
        for number in source.element.xpath("w:pPr/w:numPr/w:numId/@w:val")
    ]
    if own and own[0] in lists.xpath("w:num/@w:numId"):
        return
    number = 1 + max(map(int, lists.xpath("w:abstractNum/@w:abstractNumId")), default=0)
    bullets = parse_xml(
        f'<w:abstractNum {nsdecls("w")} w:abstractNumId="{number}"><w:lvl w:ilvl="0">'
        '<w:numFmt w:val="bullet"/><w:lvlText w:val="•"/><w:pPr><w:ind w:left="360" w:hanging="360"/></w:pPr>'
        "</w:lvl></w:abstractNum>"
    )
    lists.insert_element_before(bullets, "w:num", "w:numIdMacAtCleanup")
    style.element.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = lists.add_num(number).numId


def style_named(document: Document, name: str) -> Any:
    """Word does not mind the case of a style's name, and programs write it in different ways."""
    return next((style for style in document.styles if str(style.name).casefold() == name.casefold()), None)
