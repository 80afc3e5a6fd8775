"""An email draft with the PDF attached. Nothing is sent."""

import email.policy
import email.utils
import hashlib
import re
import warnings
from datetime import datetime
from email.headerregistry import Address
from email.message import EmailMessage

from pdpreport.base.words import one_line, printable
from pdpreport.errors import PdpReportError, PdpReportWarning
from pdpreport.render import blocks as b
from pdpreport.render.figures import png
from pdpreport.render.publication import Publication, format_module
from pdpreport.render.templating import mail_body
from pdpreport.topics.summary.details import report_title, reviewers, versioned_title
from pdpreport.topics.summary.letters import covering_note

WARN_ABOVE_BYTES = 10_000_000
_ADDRESS = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_DPI = 240


def check() -> None:
    format_module(".pdf").check()


def write(publication: Publication) -> bytes:
    review, explanation, pdf = publication.review, publication.review.explanation, publication.content(".pdf")
    # Ids and boundaries come from the content, so that the same report gives the same bytes.
    token, note = hashlib.sha256(pdf).hexdigest()[:24], covering_note(review)
    pictures: dict[b.Chart, str] = {}

    def address(chart: b.Chart) -> str:
        return "cid:" + pictures.setdefault(chart, f"{len(pictures) + 1}.{token}@pdpreport.invalid")

    body = mail_body(report_title(explanation), note, address)
    message = EmailMessage(policy=email.policy.SMTP.clone(cte_type="7bit", refold_source="none"))
    subject = f"For review: {versioned_title(explanation)}{'' if review.passed else ' (checks not passed)'}"
    message["Subject"] = one_line(subject)
    entries = zip(explanation.config.report.reviewers, reviewers(explanation), strict=True)
    if recipients := [found for entry, parts in entries if (found := _recipient(entry, *parts))]:
        # One to a line. Python's own folding may encode a comma or drop quotes, which loses a recipient.
        message.set_raw("To", ",\n ".join(recipients))
    message["Date"] = email.utils.format_datetime(datetime.fromisoformat(explanation.record.created))
    message["X-Unsent"] = "1"  # a client that knows this header opens the file as a draft
    message.set_content(printable("\n\n".join(filter(None, map(_plain, b.walk(note))))) + "\n")
    message.add_alternative(body, subtype="html")
    *_, rich = message.iter_parts()
    assert isinstance(rich, EmailMessage)
    for number, (chart, cid) in enumerate(pictures.items(), start=1):
        name = f"chart-{number}.png"
        rich.add_related(
            png(chart, _DPI), "image", "png", cid=f"<{cid}>", filename=name, disposition="inline"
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


def _plain(block: b.Block) -> str:
    def line(*parts: b.Text) -> str:
        return b.plain_text(parts).strip()

    match block:
        case b.Title():
            return line(block.text, "\n", block.dateline)
        case b.Heading():
            return line(block.text).upper()
        case b.Paragraph() | b.Note():
            return line(block.text)
        case b.Verdict():
            return "\n".join([line(block.headline).upper(), *map(line, block.lines)])
        case b.Items():
            return "\n".join(line("- ", item) for item in block.items if not isinstance(item, b.Item))
        case b.Lines():
            return "\n".join(line(label, ": ", text) for label, text in block.lines)
        case b.Table():
            rows = [[column.title for column in block.columns], *block.rows]
            return "\n".join(" | ".join(map(line, row)).rstrip(" |") for row in rows)
        case b.Chart() | b.Row():
            return ""
    raise TypeError(f"An email has no layout for {type(block).__name__}")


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
