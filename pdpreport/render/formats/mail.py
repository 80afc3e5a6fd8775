"""An email draft with the PDF attached. Nothing is sent."""

import email.policy
import email.utils
import hashlib
import warnings
from datetime import datetime
from email.headerregistry import Address
from email.message import EmailMessage
from typing import Any

from pdpreport.base.words import one_line
from pdpreport.errors import PdpReportError, PdpReportWarning
from pdpreport.render import page
from pdpreport.render.charts.specs import Thumbnail
from pdpreport.render.drawing.canvas import drawing
from pdpreport.render.drawing.miniatures import draw_overview
from pdpreport.render.formats.templating import fill
from pdpreport.review.summary import Review

WARN_ABOVE_BYTES = 10_000_000
_LEADING = 6


def eml_bytes(review: Review, layout: page.Page, pdf: bytes) -> bytes:
    explanation, leading = review.explanation, layout.features[:_LEADING]
    # Ids and boundaries come from the content, so that the same report gives the same bytes.
    token = hashlib.sha256(pdf).hexdigest()[:24]
    context: dict[str, Any] = {
        "leading": leading,
        "span": layout.thumbnail_span,
        "cid": f"{token}@pdpreport.invalid",
    }
    with drawing():
        curves = [
            (each.label, each.thumbnail.picture)
            for each in leading
            if isinstance(each.thumbnail.picture, Thumbnail)
        ]
        overview = draw_overview(curves).png(dpi=240)

    message = EmailMessage(policy=email.policy.SMTP.clone(cte_type="7bit"))
    message["Subject"] = _subject(review)
    if recipients := [_recipient(name, address) for name, address in page.reviewers(explanation) if address]:
        message["To"] = recipients
    message["Date"] = email.utils.format_datetime(datetime.fromisoformat(explanation.record.created))
    message["X-Unsent"] = "1"  # a client that knows this header opens the file as a draft
    message.set_content(fill("email.txt", review, **context))
    message.add_alternative(fill("email.html", review, **context), subtype="html")
    *_, rich = message.iter_parts()
    assert isinstance(rich, EmailMessage)
    rich.add_related(
        overview, "image", "png", cid=f"<{context['cid']}>", filename="overview.png", disposition="inline"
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


def _subject(review: Review) -> str:
    details = review.explanation.config.report
    subject = f"For review: {page.title(review.explanation)}"
    subject += f", version {details.version}" if details.version else ""
    return one_line(subject + ("" if review.passed else " (checks not passed)"))


def _recipient(name: str, address: str) -> Address:
    try:
        return Address("" if name == address else one_line(name), addr_spec=address)
    except Exception:  # the parser raises its own defects as well as ValueError and IndexError
        raise PdpReportError(
            f"The reviewer's address {address!r} is not valid. Write Name <name@example.org>."
        ) from None
