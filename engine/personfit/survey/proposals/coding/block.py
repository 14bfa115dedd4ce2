"""A block of items while its coding is being settled."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from personfit.arrays import Codes
from personfit.caching import computed
from personfit.survey.column import Answer, Column
from personfit.survey.proposals.answers import Answers, answers_in
from personfit.survey.proposals.questions import Option, Question
from personfit.survey.scale import scale_of
from personfit.survey.settings import ScaleSettings

Order = tuple[Answer, ...]
Step = Question | Mapping[str, Any] | None


@dataclass(frozen=True)
class Block:
    name: str
    columns: Sequence[Column]
    scale: ScaleSettings
    survey_missing: Collection[Answer] = ()
    siblings: Collection[Order] = ()  # other blocks' answer sets, which may show what was offered here

    @property
    def missing(self) -> Order:
        return (*self.survey_missing, *self.scale.missing)

    @computed
    def answers(self) -> Answers:
        return answers_in(self.columns, self.missing)

    def codes(self, order: Order) -> Codes:
        return scale_of(self.name, self.columns, order, None, self.missing).codes

    def ask(self, text: str, options: Sequence[Option], blocking: bool = False) -> Question:
        nested = tuple(Option(option.label, {"scales": {self.name: option.changes}}) for option in options)
        return Question(f"Scale '{self.name}' {text}", nested, blocking)

    def offered(self, order: Order, label: str = "") -> Option:
        kept = tuple(code for code in self.scale.missing if code not in order)
        return Option(label or ", ".join(map(str, order)), {"categories": order, "missing": kept})

    def without(self, order: Order, *codes: Answer) -> Option:
        rest = tuple(other for other in order if other not in codes)
        label = f"{' and '.join(map(str, codes))} {'means' if len(codes) == 1 else 'mean'} no answer"
        return Option(label, {"categories": rest, "missing": (*self.scale.missing, *codes)})
