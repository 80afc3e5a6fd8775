"""Whether two runs had the same model, or the same table."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from pdpreport.results.explanation import Explanation, Record
from pdpreport.results.pieces import SourceFile


@dataclass(frozen=True)
class Likeness:
    """Each answer is None where there is nothing to tell by."""

    file: bool | None
    content: bool | None  # of what was read
    is_code: bool
    changed_modules: tuple[str, ...] = ()

    @property
    def is_same(self) -> bool | None:
        if self.changed_modules:
            return False
        # A file of code may load anything, so its hash alone shows nothing.
        return self.content if self.is_code or self.file is None else self.file or bool(self.content)


def model_likeness(first: Record, second: Record) -> Likeness:
    files = [record.files.model if record.files else None for record in (first, second)]
    return likeness(
        files, [first.model_fingerprint, second.model_fingerprint], (first.modules, second.modules)
    )


def results_hash(explanation: Explanation) -> str:
    return hashlib.sha256(msgspec.json.encode(explanation)).hexdigest()


def data_likeness(first: Record, second: Record) -> Likeness:
    files = [record.files.data if record.files else None for record in (first, second)]
    return likeness(files, [first.data_fingerprint, second.data_fingerprint])


def likeness(
    files: list[SourceFile | None],
    fingerprints: list[str | None],
    modules: tuple[Sequence[SourceFile], Sequence[SourceFile]] = ((), ()),
) -> Likeness:
    now = {module.name: module for module in modules[1]}
    hashed = [file for file in files if file and file.sha256]
    marks = {(file.sha256, file.name.rpartition(":")[2] if file.is_code else "") for file in hashed}
    return Likeness(
        len(marks) == 1 if len(hashed) == 2 else None,
        None if None in fingerprints else fingerprints[0] == fingerprints[1],
        any(file.is_code for file in hashed),
        tuple(module.name for module in modules[0] if now.get(module.name, module) != module),
    )
