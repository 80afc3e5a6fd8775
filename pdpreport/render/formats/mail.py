"""An email draft with the PDF attached. Nothing is sent."""

import email.policy
import email.utils
import hashlib
import re
import warnings
from datetime import datetime
from email.headerregistry import Address
from email.message import EmailMessage

from markupsafe import escape

from pdpreport.base.words import one_line, printable
from pdpreport.errors import PdpReportError, PdpReportWarning
from pdpreport.render.charts.specs import Sheet
from pdpreport.render.blocks import Block, Heading, Image, Paragraph, Table, leaves, plain_text
from pdpreport.render.document.parts import report_title, reviewers
from pdpreport.render.document.summaries import covering_note, versioned_title
from pdpreport.render.drawing.pictures import draw
from pdpreport.render.drawing.png import png_bytes
from pdpreport.render.markup import Html
from pdpreport.render.publication import Publication, format_module

WARN_ABOVE_BYTES = 10_000_000
_ADDRESS = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_CELL = "padding: 6px 10px 6px 0; border-top: 1px solid #d5dbe0; text-align: left; vertical-align: top;"
# Mail clients drop style sheets, SVG and scripts, so each element carries the style of its tag and its role.
_STYLES = {
    "letter": "max-width: 600px; font: 14px/1.4 'Segoe UI', Arial, sans-serif; color: #1b2733",
    "h1": "margin: 0; font-family: Georgia, serif; font-size: 24px; color: #0c3357;",
    "h2": "margin: 22px 0 6px; font-size: 16px; color: #0c3357;",
    "table": "width: 100%; border-collapse: collapse; font-size: 14px;",
    "th": f"{_CELL} width: 90px; color: #566370;",
    "td": _CELL,
    "img": "max-width: 100%",
    "ol": "margin: 8px 0; padding-left: 22px; font-size: 13px",
    "li": "margin-bottom: 4px",
    "dateline": "margin: 4px 0 14px; color: #566370",
    "small": "font-size: 12px; color: #566370",
    "serious": "color: #a8261b",
    "caution": "color: #8f5200",
}


def check() -> None:
    format_module(".pdf").check()


def write(publication: Publication) -> bytes:
    review, explanation, pdf = publication.review, publication.review.explanation, publication.content(".pdf")
    # Ids and boundaries come from the content, so that the same report gives the same bytes.
    token, note = hashlib.sha256(pdf).hexdigest()[:24], covering_note(review)
    cid, title = f"{token}@pdpreport.invalid", escape(one_line(report_title(explanation)))
    (sheet,) = (
        each.picture for each in leaves(note) if isinstance(each, Image) and isinstance(each.picture, Sheet)
    )
    head = f'<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8"><title>{title}</title></head>'
    body = Html(lambda picture: f"cid:{cid}", styled=_inline_style).block(note)

    message = EmailMessage(policy=email.policy.SMTP.clone(cte_type="7bit", refold_source="none"))
    subject = f"For review: {versioned_title(explanation)}{'' if review.passed else ' (checks not passed)'}"
    message["Subject"] = one_line(subject)
    entries = zip(explanation.config.report.reviewers, reviewers(explanation), strict=True)
    if recipients := [found for entry, parts in entries if (found := _recipient(entry, *parts))]:
        # One to a line. Python's own folding may encode a comma or drop quotes, which loses a recipient.
        message.set_raw("To", ",\n ".join(recipients))
    message["Date"] = email.utils.format_datetime(datetime.fromisoformat(explanation.record.created))
    message["X-Unsent"] = "1"  # a client that knows this header opens the file as a draft
    message.set_content(printable("\n\n".join(map(_plain, leaves(note, without="illustrated")))) + "\n")
    message.add_alternative(f"{head}\n<body>{body}</body></html>\n", subtype="html")
    *_, rich = message.iter_parts()
    assert isinstance(rich, EmailMessage)
    rich.add_related(
        png_bytes(draw(sheet), 240),
        "image",
        "png",
        cid=f"<{cid}>",
        filename="overview.png",
        disposition="inline",
    )
    message.add_attachment(pdf, "application", "pdf", filename="report.pdf")
    for number, part in enumerate(part for part in message.walk() if part.is_multipart()):
        part.set_boundary(f"=_{number}_{token}")

    content = message.as_bytes()
    if len(content) > WARN_ABOVE_BYTES:
        warnings.warn(
            f"The email draft is {len(content) / 1e6:.1f} MB, and many mail servers refuse more than 10 MB. "
            "Explain fewer features, or send a link to the PDF.",
            PdpReportWarning,
            stacklevel=2,
        )
    return content


def _inline_style(tag: str, style: str) -> dict[str, str]:
    # Some clients size a picture by its attribute alone.
    return {"style": _STYLES.get(tag, "") + _STYLES.get(style, ""), "width": "600" * (tag == "img")}


def _plain(block: Block) -> str:
    if isinstance(block, Table):
        rows = [": ".join(map(plain_text, row)) for row in block.rows]
        return "\n\n".join(f"- {row}" for row in rows) if block.style == "findings" else "\n".join(rows)
    assert isinstance(block, Heading | Paragraph)
    return block.text.upper() if isinstance(block, Heading) and block.level > 1 else plain_text(block.text)


def _recipient(entry: str, name: str, address: str) -> str | None:
    written = set(_ADDRESS.findall(entry))
    if not address and not written:
        return None
    if len(written) > 1:
        raise PdpReportError(
            f"The reviewer {entry!r} has several addresses. Give each an entry of its own in reviewers."
        )
    try:
        user, _, domain = address.rpartition("@")
        mailbox = Address(addr_spec=f"{user}@{domain.encode('idna').decode()}").addr_spec
        return email.utils.formataddr(("" if name == address else one_line(name), mailbox))
    except Exception:  # the parser raises its own defects as well as ValueError and IndexError
        raise PdpReportError(
            f"The reviewer's address in {entry!r} is not valid. Write Name <name@example.org>."
        ) from None
