"""An analysis as the user states it: `[analyses.NAME]` in the settings. It is names of columns, never a formula."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import AfterValidator, Field, with_config

from personfit.schemas import CLOSED, OneOrMore, StatedAnswer

Kind = Literal["mean", "proportion", "groups", "correlation", "linear", "logistic"]
Replication = Literal["brr", "jk1", "jk2", "bootstrap"]
FaysFactor = Annotated[float, Field(strict=True, ge=0, lt=1)]


def _some_names(names: tuple[str, ...]) -> tuple[str, ...]:
    if not names or len(set(names)) < len(names):
        raise ValueError("a column, a scale, or a list of different plausible values")
    return names


# A column or a scale; or several columns, which are the plausible values of one variable.
Source: TypeAlias = Annotated[OneOrMore[str], AfterValidator(_some_names)]


@with_config(CLOSED)
@dataclass(frozen=True)
class AnalysisSettings:
    outcome: Source
    predictors: OneOrMore[Source] = ()
    kind: Kind | None = None  # None: a mean or proportions; with predictors a regression, logistic for two values
    reference: Mapping[str, StatedAnswer] = field(default_factory=dict)  # column -> its group to compare with
    missing: OneOrMore[StatedAnswer] = ()  # further cells that mean no answer, in any of its columns

    @property
    def sources(self) -> tuple[Source, ...]:
        return (self.outcome, *self.predictors)

    def to_dict(self) -> dict[str, Any]:
        """As it is written in the settings, without what is unset."""
        stated = asdict(self) | {"outcome": _as_written(self.outcome)}
        stated["predictors"] = [_as_written(source) for source in self.predictors]
        return {key: value for key, value in stated.items() if value}


def name_of(source: Source) -> str:
    """The column's or scale's name; for plausible values "PV1 to PV5"."""
    return source[0] if len(source) == 1 else f"{source[0]} to {source[-1]}"


def _as_written(source: Source) -> str | list[str]:
    return source[0] if len(source) == 1 else list(source)
