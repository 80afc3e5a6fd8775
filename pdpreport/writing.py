"""Write a run's files so that a failure leaves the earlier ones whole."""

import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from pdpreport.errors import PdpReportError


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Write every file in full beside its place, and only then move them all in."""
    path = Path()
    try:
        with ExitStack() as stack:
            drafts = {}
            for path, content in contents.items():
                place = path.resolve()  # a link stays a link
                place.parent.mkdir(parents=True, exist_ok=True)
                folder = stack.enter_context(
                    tempfile.TemporaryDirectory(prefix=".pdpreport-", dir=place.parent)
                )
                drafts[path] = Path(folder, place.name)
                drafts[path].write_bytes(content)
            for path, draft in drafts.items():
                draft.replace(path.resolve())
    except OSError as error:
        raise PdpReportError(f"Cannot write {str(path)!r}: {error.strerror}. Choose another place.") from None
