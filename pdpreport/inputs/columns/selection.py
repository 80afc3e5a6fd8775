"""Check every column that the settings name, and choose the features."""

from collections.abc import Collection, Mapping

from pdpreport.config.settings import Settings
from pdpreport.errors import PdpReportError, suggestion
from pdpreport.results.explanation import LeftOut
from pdpreport.results.pieces import Kind


def named_columns(settings: Settings) -> set[str]:
    """The columns that the user wants swept, in whichever setting."""
    return {name for names in settings.named_features().values() for name in names} | {*settings.categorical}


def choose_features(
    kinds: Mapping[str, Kind], left_out: Collection[LeftOut], merged: Mapping[str, str], settings: Settings
) -> tuple[str, ...]:
    """`left_out` holds the columns that cannot be swept; `merged` maps one-hot columns to their feature."""
    reasons = {entry.column: entry.reason for entry in left_out}
    features = tuple(name for name in kinds if settings.features is None or name in settings.features)
    for setting, names in {"categorical": settings.categorical, "fixed": settings.fixed}.items():
        for name in names:
            if name not in kinds and name not in reasons:
                raise _unknown(setting, name, [*kinds, *reasons, *merged])
    for setting, names in settings.named_features().items():
        for name in names:
            if name in reasons:
                raise PdpReportError(f"{setting} names {name!r}, which has no curve because {reasons[name]}.")
            if name not in kinds:
                raise _unknown(setting, name, [*kinds, *merged])
            if name not in features:
                raise PdpReportError(f"{setting} names {name!r}, which is not among features. Add it there.")
    if not features:
        causes = [f"{entry.column!r}, {entry.reason}" for entry in left_out if entry.read]
        raise PdpReportError(f"No column that the model reads can have a curve: {'; '.join(causes[:8])}.")
    return features


def _unknown(setting: str, name: str, valid: list[str]) -> PdpReportError:
    return PdpReportError(f"{setting} names {name!r}, but there is no such column. {suggestion(name, valid)}")
