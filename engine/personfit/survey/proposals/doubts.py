"""What is open about a format, and the ways to settle it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from personfit.survey.column import Answer
from personfit.survey.proposals.formats import Order


class Choice(NamedTuple):
    label: str
    changes: dict[str, Any]  # to each scale of the format
    dropped: Order = ()  # answers that it reads as no answer


class Doubt(NamedTuple):
    text: str  # follows "Scale 'x'"; empty where the only choice is sure
    choices: Sequence[Choice]  # the best first

    @property
    def needs_consent(self) -> bool:
        """Whether the best choice merges answers, or reads one as no answer."""
        return bool(self.choices[0].dropped or self.choices[0].changes.get("key"))


@dataclass(frozen=True)
class Coding:
    absent: Order  # plain non-answers
    doubts: list[Doubt]  # the first settles the categories

    @property
    def best(self) -> list[Choice]:
        return [doubt.choices[0] for doubt in self.doubts]


def offering(order: Order, label: str = "") -> Choice:
    """The choice of these categories, in this order."""
    return Choice(label or ", ".join(map(str, order)), {"categories": order})


def dropping(order: Order, *codes: Answer) -> Choice:
    """The choice of reading these codes as no answer."""
    label = f"{' and '.join(map(str, codes))} {'means' if len(codes) == 1 else 'mean'} no answer"
    return Choice(label, {"categories": tuple(other for other in order if other not in codes)}, codes)


def certain(categories: Any) -> Doubt:
    """These categories, with no question to ask."""
    return Doubt("", [Choice("", {"categories": categories})])
