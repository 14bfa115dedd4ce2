"""Everything that explains one person's verdict."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import softmax

from personfit.arrays import MISSING, Codes, Floats, Ints
from personfit.caching import computed
from personfit.screening.screen import Screening
from personfit.verdict.judging import ORDINARY
from personfit.verdict.verdicts import GrayZone
from personfit.wording import probability

CAUTION = (
    "A flag says what the answers look like, not why. It supports screening and sensitivity analysis; "
    "alone it never justifies refusing payment or judging a person."
)
TELLING = 1.0  # log odds
MOST_HINGES = 5
MOST_VARIANT_CELLS = 2_000_000


@dataclass(frozen=True)
class Person:
    result: Screening
    row: int

    @property
    def codes(self) -> Codes:
        return self.result.survey.codes[self.row]

    @property
    def places(self) -> Floats:
        """Where each item was shown to this person, from 1."""
        return self.result.places[self.row]

    @property
    def order(self) -> Ints:
        """The items as this person was shown them."""
        return np.argsort(self.places, kind="stable")

    @property
    def answers_before_lapse(self) -> int | None:
        """How many items were shown before a probable lapse."""
        lapses = self.result.lapses
        if lapses is None or self.row not in lapses.index:
            return None
        return int(np.count_nonzero(self.places < lapses.loc[self.row, "onset"]))

    @computed
    def expected(self) -> Floats:
        """(items, categories): each answer's probability for a typical person with all the other answers."""
        survey = self.result.survey
        width = int(survey.n_categories.max())
        items, categories = (np.arange(width) < survey.n_categories[:, None]).nonzero()
        logs = np.full((len(survey.items), width), -np.inf)
        logs[items, categories] = self._with_changes(items, categories, self.result.judge.typical_log_likelihoods)
        return softmax(logs, axis=1)

    @computed
    def answers(self) -> pd.DataFrame:
        """In questionnaire order. `probability` is what the model gave the answer."""
        scales = self.result.survey.scales.values()
        described = [
            (scale.name, scale.title(at, whole=True), labels)
            for scale in scales
            for at, labels in enumerate(scale.labels)
        ]
        rows = [
            (
                item,
                scale,
                title,
                labels[code] if code != MISSING else "",
                labels[chances.argmax()],
                chances[code] if code != MISSING else np.nan,
            )
            for item, ((scale, title, labels), code, chances) in enumerate(zip(described, self.codes, self.expected))
        ]
        table = pd.DataFrame(rows, columns=["item", "scale", "question", "answer", "expected", "probability"])
        return table.iloc[self.order].set_index("item")

    def surprises(self, most: int = 5) -> pd.DataFrame:
        return (
            self.answers[self.answers["answer"] != self.answers["expected"]]
            .dropna(subset="probability")
            .nsmallest(most, "probability")
        )

    @computed
    def hinges(self) -> list[int]:
        """The few items without which the posterior would cross one half; none if more than five are needed."""
        answered = np.flatnonzero(self.codes != MISSING)
        side = 1 if self.result.log_odds[self.row] > 0 else -1
        without = self._with_changes(answered, np.full(len(answered), MISSING), self.result.judge.log_odds_with)
        strongest = answered[np.argsort(side * without, kind="stable")[: min(MOST_HINGES, len(answered) // 2)]]
        variants = np.tile(self.codes, (len(strongest), 1))
        for count, item in enumerate(strongest):
            variants[count:, item] = MISSING
        crossed = np.flatnonzero(side * self.result.judge.log_odds_with(self.row, variants) < 0)
        return strongest[: crossed[0] + 1].tolist() if len(crossed) else []

    @computed
    def trace(self) -> pd.Series:
        """The evidence after each answer, as a log likelihood ratio, in questionnaire order."""
        order = self.order[self.codes[self.order] != MISSING]
        seen = np.zeros((len(order) + 1, len(self.codes)), bool)
        seen[1:, order] = np.tri(len(order), dtype=bool)
        return pd.Series(
            self.result.judge.sequential_evidence(self.row, np.where(seen, self.codes, MISSING))[1:],
            np.arange(1, len(order) + 1),
        )

    @computed
    def scale_evidence(self) -> pd.Series:
        return pd.Series(self.result.judge.scale_evidence_of(self.row), list(self.result.survey.scales))

    @property
    def contributions(self) -> pd.Series:
        """The prior where the model has one, and what the answers and each further source add to the log odds."""
        priors = self.result.judge.columns.get("prior_log_odds")
        prior = {} if priors is None else {"before any evidence": priors[self.row]}
        further = {source.title: source.values[self.row] for source in self.result.judge.further_evidence}
        return pd.Series({**prior, "the answers": self.scale_evidence.sum(), **further})

    @computed
    def comparison(self) -> "Person | None":
        """An unremarkable typical respondent, who answered at least as much."""
        result = self.result
        typical = (result.log_odds < 0) & (result.survey.answered >= result.survey.answered[self.row])
        typical[self.row] = False
        rows = np.flatnonzero(typical)
        return (
            Person(result, int(rows[np.argpartition(result.log_odds[rows], len(rows) // 2)[len(rows) // 2]]))
            if len(rows)
            else None
        )

    def times(self) -> pd.DataFrame:
        survey = self.result.survey
        return pd.DataFrame({"seconds": survey.seconds.iloc[self.row], "median": survey.median_seconds})

    def checks(self) -> pd.Series:
        return self.result.survey.checks.iloc[self.row].map({1.0: "passed", 0.0: "failed"}).fillna("not seen")

    def reason(self, zone: GrayZone) -> str:
        """One or two plain sentences."""
        judged = self.result.verdict_table(zone, np.array([self.row])).iloc[0]
        if judged["verdict"] == "not assessed":
            return f"This respondent was not assessed: {judged['reason']}."
        before_lapse = self.answers_before_lapse
        further = self.result.judge.further_evidence
        remarks = [source.remark for source in further if source.remark and source.values[self.row] > TELLING]
        first = self.result.wording.description[self.row]
        pattern = self.result.wording.pattern[self.row]
        if judged["verdict"] == "typical" and before_lapse is None and self.scale_evidence.sum() < TELLING:
            if not remarks:
                return f"{ORDINARY.sentence}: similar questions get similar answers."
            first = ORDINARY.sentence
            pattern = ""
        if before_lapse is not None:
            first += f", from about question {before_lapse + 1} on"
        if remarks:
            first += f", {'and' if pattern else 'but'} {' and '.join(remarks)}"
        return f"{first}. {self._weight_of_it(judged)}".strip()

    def _weight_of_it(self, judged: pd.Series) -> str:
        if judged["verdict"] == "typical":
            return "Against the other evidence, and how rare carelessness is, that is too little to count."
        if judged["reason"]:
            return f"The verdict stays undecided because {judged['reason']}."
        if judged["verdict"] == "undecided":
            chance = probability(judged["posterior"])
            return f"An attentive person could also answer so: the chance of carelessness is {chance}."
        by_scale = self.scale_evidence
        if by_scale.sum() < TELLING:
            return ""
        if len(by_scale) == 1:
            return "Attentive people rarely answer like this."
        return (
            f"This shows on {(by_scale > 0).sum()} of the {len(by_scale)} scales, most of all on '{by_scale.idxmax()}'."
        )

    def _with_changes(self, items: np.ndarray, codes: np.ndarray, score: Callable[[int, Codes], Floats]) -> Floats:
        """The scores of copies of the answers, each with one item changed."""
        parts = []
        for part in np.array_split(np.arange(len(items)), 1 + len(items) * len(self.codes) // MOST_VARIANT_CELLS):
            variants = np.tile(self.codes, (len(part), 1))
            variants[np.arange(len(part)), items[part]] = codes[part]
            parts.append(score(self.row, variants))
        return np.hstack(parts)
