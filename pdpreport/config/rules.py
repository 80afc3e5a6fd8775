"""A config's checks, one rule each, and which of them another config drops or loosens."""

from dataclasses import dataclass, replace
from typing import get_args

from pdpreport.config.config_file import CheckName, Config, Direction, FeatureNotes, HoldsFor, Whom
from pdpreport.config.settings import Value


@dataclass(frozen=True)
class Rule:
    check: CheckName
    feature: str | None  # None for a limit under [checks]
    limit: float  # of an expectation, its tolerance
    holds_for: HoldsFor | None = None
    output: str | None = None
    special: tuple[str, ...] = ()  # the codes that a direction leaves out
    order: tuple[Value, ...] = ()  # of the levels, along which it runs
    excepted: tuple[str, ...] = ()  # the features that have a limit of their own

    @property
    def is_expectation(self) -> bool:
        return self.check in get_args(Direction)

    @property
    def is_floor(self) -> bool:
        """Its limit is the least that passes, and not the most."""
        return self.check == "min_fit"

    @property
    def whom(self) -> tuple[Whom, ...]:
        """Those among the table's rows on whom it is tried."""
        if self.holds_for == "any input":
            return ("average", "every row")
        return (self.holds_for,) if self.holds_for else ("average", "real rows")

    def covers(self, feature: str) -> bool:
        return self.feature in (None, feature) and feature not in self.excepted


def rules_of(config: Config) -> list[Rule]:
    own = {name: notes.max_change for name, notes in config.features.items() if notes.max_change is not None}
    limits: list[tuple[CheckName, str | None, float | None]] = [
        ("max_change", None, config.checks.max_change),
        ("max_shape_change", None, config.checks.max_shape_change),
        ("max_level_shift", None, config.checks.max_level_shift),
        *(("max_change", name, limit) for name, limit in own.items()),
        ("max_fit_loss", None, config.checks.max_fit_loss),
        ("max_unlikely_share", None, config.checks.max_unlikely_share),
        ("max_flipped_share", None, config.checks.max_flipped_share),
        ("max_row_change", None, config.checks.max_row_change),
        ("min_fit", None, config.checks.min_fit),
        ("max_psi", None, config.checks.max_psi),
    ]
    return [rule for name, notes in config.features.items() if (rule := expectation(name, notes))] + [
        Rule(check, name, limit, excepted=tuple(own) if (check, name) == ("max_change", None) else ())
        for check, name, limit in limits
        if limit is not None
    ]


def expectation(name: str, notes: FeatureNotes) -> Rule | None:
    return notes.expect and Rule(
        notes.expect,
        name,
        notes.tolerance,
        notes.holds_for,
        notes.output,
        tuple(notes.special or ()),
        notes.order,
    )


def given_up(old: Config, new: Config) -> list[Rule]:
    """The rules of `old` that a model could break while it keeps all those of `new`."""
    rules, found = rules_of(new), []
    for rule in rules_of(old):
        if not any(_implies(other, rule) for other in rules):
            found.append(rule)
        elif rule.check == "max_change" and rule.feature is None:
            found += [
                replace(other, limit=rule.limit)
                for other in rules
                if other.check == rule.check and other.feature and rule.covers(other.feature)
                if other.limit > rule.limit
            ]
    return found


def _implies(new: Rule, old: Rule) -> bool:
    if new.limit < old.limit if old.is_floor else new.limit > old.limit:
        return False
    if not old.is_expectation:
        return new.check == old.check and (new.covers(old.feature) if old.feature else new.feature is None)
    runs_alike = (new.check, new.order) == (old.check, old.order) and set(new.special) <= set(old.special)
    return (
        new.feature == old.feature
        and (new.check == "flat" or runs_alike)
        and new.output in (None, old.output)
        and _is_as_wide(new, old)
    )


def _is_as_wide(new: Rule, old: Rule) -> bool:
    if "any input" in (old.holds_for, new.holds_for):
        return new.holds_for == "any input"
    return new.holds_for == "every row" or set(old.whom) <= set(new.whom)
