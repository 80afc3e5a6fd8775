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
BULLET, NUMBER, QUOTE, CODE = "List Bullet", "List Number", "Quote", "Report Code"
_NAVY, _GREY = "0C3357", "46545F"
# Size, whether bold, colour, and the space before and after. A template's own style of that name is kept.
_STYLES = {
    "Title": (24, True, _NAVY, 0, 2),
    "Subtitle": (11, False, _GREY, 0, 8),
    "Heading 1": (15, True, _NAVY, 20, 5),
    "Heading 2": (12, True, _NAVY, 12, 3),
    "Heading 3": (10, True, _NAVY, 8, 2),
    "Heading 4": (10, True, _GREY, 6, 2),
    "Caption": (8, False, _GREY, 0, 5),
    QUOTE: (None, False, _GREY, 2, 4),
    CODE: (8.5, False, None, 4, 6),
    NUMBER: (None, False, None, 0, 2),
    BULLET: (None, False, None, 0, 2),
    "toc 1": (None, False, None, 0, 1),
    CELL: (9, False, None, 1.5, 1.5),
    NOTE: (9, False, _GREY, 2, 4),
    LEAD_IN: (None, True, _NAVY, 8, 3),
}
_FONTS = {"Title": "Cambria", "Heading 1": "Cambria", "Heading 2": "Cambria", CODE: "Consolas"}
_PAPER = {"A4": (210, 297), "Letter": (215.9, 279.4)}
_CONTENT = b"wordprocessingml.%s.main+xml"


def plain_template(paper: str) -> Document:
    document = docx.Document()
    section, normal = document.sections[0], document.styles["Normal"]
    section.page_width, section.page_height = map(Mm, _PAPER[paper])
    section.left_margin = section.right_margin = Mm(18)
    section.top_margin = section.bottom_margin = Mm(20)
    section.header_distance, section.footer_distance = Mm(5), Mm(10)
    normal.font.name, normal.font.size = "Calibri", Pt(10)
    normal.paragraph_format.space_after, normal.paragraph_format.line_spacing = Pt(4), 1.0
    for name in _STYLES:
        if name in document.styles:
            document.styles[name].delete()
    return _with_styles(document, _FONTS)


def open_template(path: Path) -> Document:
    """With its styles, its page, its header and its footer, and none of its text."""
    if not path.is_file():
        raise PdpReportError(f"The Word template {str(path)!r} does not exist.")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_WORD_TEMPLATE_BYTES:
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
    return _with_styles(document, {CODE: _FONTS[CODE]})


def _empty(document: Document) -> None:
    body = document.element.body
    last, sections = body.get_or_add_sectPr(), body.xpath(".//w:sectPr")
    # A section without a header or a footer of its own has that of the one before.
    references = {
        (reference.tag, reference.get(qn("w:type"))): reference
        for section in sections
        for reference in section.xpath("w:headerReference|w:footerReference")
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


def _with_styles(document: Document, fonts: dict[str, str]) -> Document:
    styles = document.styles
    known = {str(style.name).casefold() for style in styles}
    for name, (size, is_bold, colour, before, after) in _STYLES.items():
        if name.casefold() in known:
            continue
        style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, builtin=not name.startswith("Report"))
        style.base_style = styles.default(WD_STYLE_TYPE.PARAGRAPH)
        style.font.name, style.font.size, style.font.bold = fonts.get(name), size and Pt(size), is_bold
        style.font.color.rgb = colour and RGBColor.from_string(colour)
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1.0
        spacing.keep_with_next, spacing.left_indent = is_bold, Mm(6) if name in (QUOTE, CODE) else None
        if name.startswith("Heading"):
            style.element.pPr.append(parse_xml(f'<w:outlineLvl {nsdecls("w")} w:val="{int(name[-1]) - 1}"/>'))
    if TABLE.casefold() not in known:
        rules = "".join(
            f'<w:{side} w:val="single" w:sz="4" w:color="D5DBE0"/>' for side in ("top", "bottom", "insideH")
        )
        margins = (
            '<w:tblCellMar><w:left w:w="0" w:type="dxa"/><w:right w:w="130" w:type="dxa"/></w:tblCellMar>'
        )
        properties = f"<w:tblPr {nsdecls('w')}><w:tblBorders>{rules}</w:tblBorders>{margins}</w:tblPr>"
        styles.add_style(TABLE, WD_STYLE_TYPE.TABLE).element.append(parse_xml(properties))
    _give_bullets(document, style_named(document, BULLET))
    return document


def _give_bullets(document: Document, style: Any) -> None:
    """A style holds no bullet of its own: it points to a list in another part of the file."""
    own = [
        number
        for source in filter(None, (style, style.base_style))
        for number in source.element.xpath("w:pPr/w:numPr/w:numId/@w:val")
    ]
    if not own or own[0] not in _lists(document).xpath("w:num/@w:numId"):
        style.element.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = new_list(document, False)


def new_list(document: Document, numbered: bool, depth: int = 0, start: int = 1) -> int:
    """The number by which paragraphs join it."""
    lists = _lists(document)
    number = 1 + max(map(int, lists.xpath("w:abstractNum/@w:abstractNumId")), default=0)
    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="{start}"/>'
        f'<w:numFmt w:val="{"decimal" if numbered else "bullet"}"/>'
        f'<w:lvlText w:val="{f"%{level + 1}." if numbered else "•"}"/>'
        f'<w:pPr><w:ind w:left="{360 * (level + 1)}" w:hanging="360"/></w:pPr></w:lvl>'
        for level in range(min(depth + 1, 9))
    )
    kind = parse_xml(f'<w:abstractNum {nsdecls("w")} w:abstractNumId="{number}">{levels}</w:abstractNum>')
    lists.insert_element_before(kind, "w:num", "w:numIdMacAtCleanup")
    return int(lists.add_num(number).numId)


def _lists(document: Document) -> Any:
    try:
        part: Any = document.part.part_related_by(RELATIONSHIP_TYPE.NUMBERING)
    except KeyError:
        empty = parse_xml(f"<w:numbering {nsdecls('w')}/>")
        name, package = PackURI("/word/numbering.xml"), document.part.package
        part = NumberingPart(name, CONTENT_TYPE.WML_NUMBERING, empty, package)
        document.part.relate_to(part, RELATIONSHIP_TYPE.NUMBERING)
    return part.element


def style_named(document: Document, name: str) -> Any:
    """Word does not mind the case of a style's name, and programs write it in different ways."""
    return next((style for style in document.styles if str(style.name).casefold() == name.casefold()), None)
