"""What a document is made of. A block says what it is; each format decides how that looks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from pdpreport.base.words import one_line, sentences, unmarked

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Tone = Literal["good", "warning", "bad", "neutral"]
# In millimetres. A chart no wider than half the page is legible on a phone.
PAGE_WIDTH, HALF_WIDTH = 174.0, 84.0


@dataclass(frozen=True)
class Styled:
    text: "Text"
    style: Literal["strong", "emphasis", "soft", "code"]


@dataclass(frozen=True)
class Badge:
    """A status or a rating. It is always written out, and its colour only repeats the word."""

    text: str
    tone: Tone


@dataclass(frozen=True)
class Link:
    text: str
    anchor: str


@dataclass(frozen=True)
class Term(Link):
    """A word that the glossary explains."""


@dataclass(frozen=True)
class WebLink:
    text: str
    url: str


@dataclass(frozen=True)
class Picture:
    url: str  # a data URL
    description: str


@dataclass(frozen=True)
class PageLink:
    """Reads "Page 3" where there are pages, or "3" in a column of them, and "See more" elsewhere."""

    anchor: str


@dataclass(frozen=True, eq=False)
class Chart:
    """A block, or a thumbnail within a table's cell."""

    draw: Callable[["Axes"], object]
    width: float
    height: float
    title: str  # for a caption or an index
    description: str = ""  # what a reader who cannot see it should know besides
    values: "Table | None" = None  # exactly, for the browser
    anchor: str = ""  # that it links to

    @property
    def alt(self) -> str:
        return one_line(unmarked(sentences(f"{self.title.rstrip('.')}.", self.description)))


# A plain string may hold mentions of features, which become links. Its line breaks are kept.
Text = str | Styled | Badge | Link | WebLink | PageLink | Picture | Chart | Sequence["Text"]


@dataclass(frozen=True)
class Title:
    text: str
    dateline: Text
    logo: str = ""  # a data URL


@dataclass(frozen=True)
class Heading:
    """One within a section."""

    text: str
    depth: int = 0  # how many such headings it lies under


@dataclass(frozen=True)
class Paragraph:
    text: Text


@dataclass(frozen=True)
class Note:
    """Small print on how to read what stands before it."""

    text: Text


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Quote:
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Item:
    """One that holds more than a line, such as another list."""

    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Items:
    items: Sequence[Text | Item]
    numbered: bool = False
    start: int = 1


@dataclass(frozen=True)
class Lines:
    """Short labelled lines."""

    lines: Sequence[tuple[Text, Text]]


@dataclass(frozen=True)
class Column:
    title: Text
    holds: Literal["text", "number", "chart", "page"] = "text"  # a format without pages leaves those out
    is_minor: bool = False  # a phone leaves it out


@dataclass(frozen=True)
class Table:
    columns: Sequence[Column]
    rows: Sequence[Sequence[Text]]


@dataclass(frozen=True)
class Signatures:
    """A line for each reviewer's decision, signature and date."""

    TITLES = ("Reviewer", "Decision", "Signature", "Date")

    reviewers: Sequence[str]


@dataclass(frozen=True)
class Verdict:
    tone: Tone
    headline: str
    lines: Sequence[Text] = ()


@dataclass(frozen=True)
class Card:
    """Blocks that stay on one page if they can."""

    heading: str
    blocks: Sequence["Block"]
    anchor: str = ""

    @property
    def side_by_side(self) -> "Row | None":
        """Its one narrow chart beside its words, for where it has the page's whole width."""
        match self.blocks:
            case [Chart() as chart, *words] if words and chart.width <= HALF_WIDTH:
                if not any(isinstance(block, Chart | Row | Table) for block in words):
                    return Row([chart, Card("", words)])
        return None


@dataclass(frozen=True)
class Row:
    """Charts or cards side by side, or one under another on a phone. A lone card takes half the width."""

    blocks: Sequence["Chart | Card"]

    @property
    def widths(self) -> list[float]:
        return [block.width if isinstance(block, Chart) else HALF_WIDTH for block in self.blocks]


@dataclass(frozen=True)
class Index:
    """Links to jump by, which only a browser shows."""

    label: str
    links: Sequence[Link]


@dataclass(frozen=True)
class Section:
    name: str  # in the contents and the running head
    heading: str  # which states what was found
    blocks: Sequence["Block"]
    anchor: str
    kicker: str = ""  # over the heading, in place of the name


@dataclass(frozen=True)
class Contents:
    entries: Sequence[tuple[Link, str]]  # each section's name, and its heading if that says more
    anchor: str = "contents"


@dataclass(frozen=True)
class Definition:
    term: str
    meaning: str
    anchor: str


@dataclass(frozen=True)
class Glossary:
    definitions: Sequence[Definition]


@dataclass(frozen=True)
class FirstPage:
    blocks: Sequence["Block"]
    anchor: str = "summary"


Prose = Title | Heading | Paragraph | Note | Code | Quote | Items | Lines | Verdict
Block = Prose | Table | Signatures | Chart | Card | Row | Index | Contents | Glossary | Section | FirstPage


def present(*parts: Any) -> list[Any]:
    """Lists are unpacked and empty parts dropped, so that a part may be `condition and block`."""
    return [block for part in parts for block in (part if isinstance(part, list) else [part]) if block]


def section(name: str, heading: str, *parts: Any, anchor: str = "") -> Section:
    return Section(name, heading, present(*parts), anchor or name.lower())


def card(heading: str, *parts: Any, anchor: str = "") -> Card:
    return Card(heading, present(*parts), anchor)


def lines(*pairs: tuple[Text, Any]) -> Lines | None:
    """Only those that have something to say."""
    said = [(label, text) for label, text in pairs if text]
    return Lines(said) if said else None


def in_pairs(blocks: Sequence[Chart | Card]) -> list[Row]:
    return [Row(blocks[at : at + 2]) for at in range(0, len(blocks), 2)]


def number_table(titles: Sequence[str], rows: Sequence[Sequence[Text]]) -> Table:
    """The first column names the rows, and the others hold numbers."""
    return Table([Column(titles[0]), *(Column(title, "number") for title in titles[1:])], rows)


def strong(text: Text) -> Styled:
    return Styled(text, "strong")


def soft(text: Text) -> Styled:
    return Styled(text, "soft")


def feature_anchor(rank: int) -> str:
    return f"feature-{rank}"


def plain_text(text: Text) -> str:
    match text:
        case str():
            return unmarked(text)
        case Styled() | Badge() | Link() | WebLink():
            return plain_text(text.text)
        case PageLink() | Picture() | Chart():
            return ""
    return "".join(map(plain_text, text))


def walk(blocks: Sequence[Block]) -> Iterator[Block]:
    """Each block and all that it holds, in reading order."""
    for block in blocks:
        yield block
        yield from walk(getattr(block, "blocks", ()))
