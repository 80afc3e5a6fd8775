"""Whether two runs had the same model, or the same table."""

from dataclasses import dataclass

from pdpreport.results.explanation import Record
from pdpreport.results.pieces import SourceFile


@dataclass(frozen=True)
class Likeness:
    """Each answer is None where there is nothing to tell by."""

    file: bool | None
    content: bool | None  # of what was read
    is_code: bool

    @property
    def is_same(self) -> bool | None:
        # A file of code may load anything, so its hash alone shows nothing.
        return self.content if self.is_code or self.file is None else self.file or bool(self.content)


def model_likeness(first: Record, second: Record) -> Likeness:
    files = [record.files.model if record.files else None for record in (first, second)]
    return likeness(files, [first.model_fingerprint, second.model_fingerprint])


def data_likeness(first: Record, second: Record) -> Likeness:
    files = [record.files.data if record.files else None for record in (first, second)]
    return likeness(files, [first.data_fingerprint, second.data_fingerprint])


def likeness(files: list[SourceFile | None], fingerprints: list[str | None]) -> Likeness:
    hashed = [file for file in files if file and file.sha256]
    marks = {(file.sha256, file.name.rpartition(":")[2] if file.is_code else "") for file in hashed}
    return Likeness(
        len(marks) == 1 if len(hashed) == 2 else None,
        None if None in fingerprints else fingerprints[0] == fingerprints[1],
        any(file.is_code for file in hashed),
    )
