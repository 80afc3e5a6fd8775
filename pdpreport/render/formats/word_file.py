"""The report as a Word file, to be edited further."""

import io
import re
import zipfile
from datetime import datetime

from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Mm

from pdpreport.base.words import one_line
from pdpreport.base.zipping import unzipped, zipped
from pdpreport.render.publication import Publication
from pdpreport.render.word.fields import add_field, update_fields_on_opening
from pdpreport.render.word.template import NOTE, open_template, plain_template
from pdpreport.render.word.typesetting import Layout, Place
from pdpreport.topics.summary.details import report_title, versioned_title


def write(publication: Publication) -> bytes:
    explanation, template = publication.review.explanation, publication.word_template
    document = open_template(template) if template else plain_template(explanation.config.report.paper)
    page = document.sections[-1]
    width = ((page.page_width or Mm(210)) - (page.left_margin or 0) - (page.right_margin or 0)) / Mm(1)
    layout = Layout(document)
    for blocks in publication.sections.values():
        layout.blocks(blocks, Place(document, width))
    if not template:
        layout.paragraph(Place(page.header, width), one_line(versioned_title(explanation)), NOTE)
    _number_the_pages(document, layout, width)
    update_fields_on_opening(document.settings.element)

    about = document.core_properties
    about.title, about.language = one_line(report_title(explanation))[:255], "en"
    about.author = about.last_modified_by = about.comments = ""
    about.created = about.modified = datetime.fromisoformat(explanation.record.created)
    document.save(file := io.BytesIO())
    with zipfile.ZipFile(file) as archive:
        return zipped(unzipped(archive))


def _number_the_pages(document: Document, layout: Layout, width: float) -> None:
    """Unless the template does."""
    page = document.sections[-1]
    margins = [part for part in (page.header, page.footer) if not part.is_linked_to_previous]
    if not any(re.search(r"\bPAGE\b", part._element.xml) for part in margins):
        paragraph = layout.paragraph(Place(page.footer, width), "Page ", NOTE)
        paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        add_field(paragraph, "PAGE", "1")
        paragraph.add_run(" of ")
        add_field(paragraph, "NUMPAGES", "1")
