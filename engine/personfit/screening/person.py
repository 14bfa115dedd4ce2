"""Everything that explains one person's verdict."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from personfit.arrays import MISSING, Codes, Floats
from personfit.caching import computed
from personfit.model import zigzag
from personfit.screening.screen import Screening
from personfit.verdict.verdicts import GrayZone
from personfit.wording import probability

CAUTION = (
    "A flag says what the answers look like, not why. It supports screening and sensitivity analysis; "
    "alone it never justifies refusing payment or judging a person."
)
LOOKS_LIKE = {
    "random": "The answers jump about with little relation to the questions, as if chosen at random",
    "straight line": "Nearly every answer is the same, whatever the question asks",
    "midpoint": "The answers stay near the middle, even on questions where most people take a side",
    "one-sided": "The answers lean to one side, whatever the question asks",
}
BETWEEN_THE_ENDS = "Nearly every answer is at one end or the other, with little relation to the questions"
ZIGZAG = "The answers zigzag a step at a time, whatever the question asks"
NEARLY_ALL = 0.85
MOST_HINGES = 5
MOST_VARIANT_CELLS = 2_000_000


@dataclass(frozen=True)
class Person:
    result: Screening
    row: int

    @property
    def codes(self) -> Codes:
        return self.result.survey.codes[self.row]

    @computed
    def expected(self) -> Floats:
        """(items, categories): each answer's probability for a typical person with all the other answers."""
        survey, width = self.result.survey, int(self.result.survey.n_categories.max())
        items, categories = (np.arange(width) < survey.n_categories[:, None]).nonzero()
        logs = np.full((len(survey.items), width), -np.inf)
        logs[items, categories] = self._with_changes(items, categories)[0]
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
        return table.iloc[self.result.survey.order].set_index("item")

    def surprises(self, most: int = 5) -> pd.DataFrame:
        return (
            self.answers[self.answers["answer"] != self.answers["expected"]]
            .dropna(subset="probability")
            .nsmallest(most, "probability")
        )

    @computed
    def hinges(self) -> list[int]:
        """The few items without which the posterior would cross one half; none if more than five are needed."""
        answered, side = np.flatnonzero(self.codes != MISSING), 1 if self.result.log_odds[self.row] > 0 else -1
        without = self._with_changes(answered, np.full(len(answered), MISSING))[1]
        strongest = answered[np.argsort(side * without, kind="stable")[: min(MOST_HINGES, len(answered) // 2)]]
        variants = np.tile(self.codes, (len(strongest), 1))
        for count, item in enumerate(strongest):
            variants[count:, item] = MISSING
        crossed = np.flatnonzero((self.result.judge.rescore(self.row, variants)[1] > 0) != (side > 0))
        return strongest[: crossed[0] + 1].tolist() if len(crossed) else []

    @computed
    def trace(self) -> pd.Series:
        """The evidence after each answer, as a log likelihood ratio, in questionnaire order."""
        order = self.result.survey.order[self.codes[self.result.survey.order] != MISSING]
        seen = np.zeros((len(order) + 1, len(self.codes)), bool)
        seen[1:, order] = np.tri(len(order), dtype=bool)
        return pd.Series(
            self.result.judge.sequential_evidence(self.row, np.where(seen, self.codes, MISSING))[1:],
            np.arange(1, len(order) + 1),
        )

    @computed
    def scale_evidence(self) -> pd.Series:
        return pd.Series(self.result.judge.evidence_of(self.row), list(self.result.survey.scales))

    @property
    def evidence(self) -> pd.Series:
        evidence, times = self.scale_evidence, self.result.time_evidence
        return evidence if times is None else pd.concat([evidence, pd.Series({"(response times)": times[self.row]})])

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
        own = self.result.verdict_table(zone, np.array([self.row])).iloc[0]
        if own["verdict"] == "not assessed":
            return f"This respondent was not assessed: {own['reason']}."
        if own["verdict"] == "typical":
            return "The answers hang together as most people's do: similar questions get similar answers."
        is_fast = self.evidence.get("(response times)", 0) > 1
        first = f"{self._looks(own['pattern'])}{', and they came unusually fast' if is_fast else ''}."
        if own["reason"]:
            return f"{first} The verdict stays undecided because {own['reason']}."
        if own["verdict"] == "undecided":
            return (
                f"{first} An attentive person could also answer so: the chance of carelessness "
                f"is {probability(expit(own['log_odds']))}."
            )
        by_scale = self.scale_evidence
        if len(by_scale) == 1:
            return f"{first} Attentive people rarely answer like this."
        return (
            f"{first} This shows on {(by_scale > 0.5).sum()} of the {len(by_scale)} "
            f"scales, most of all on '{by_scale.idxmax()}'."
        )

    def _looks(self, pattern: str) -> str:
        survey = self.result.survey
        rated = survey.order[((self.codes != MISSING) & (survey.n_categories > 3))[survey.order]]
        codes, last = self.codes[rated], survey.n_categories[rated] - 1
        if pattern == "random" and len(codes) and np.mean((codes == 0) | (codes == last)) > NEARLY_ALL:
            return BETWEEN_THE_ENDS
        steps = np.abs(np.diff(codes))
        walks = len(codes) >= zigzag.FEWEST_ANSWERS and np.mean((steps == 1) | (steps == last[1:])) > NEARLY_ALL
        return ZIGZAG if walks else LOOKS_LIKE[pattern]

    def _with_changes(self, items: np.ndarray, codes: np.ndarray) -> Floats:
        """The scores of copies of the answers, each with one item changed."""
        parts = []
        for part in np.array_split(np.arange(len(items)), 1 + len(items) * len(self.codes) // MOST_VARIANT_CELLS):
            variants = np.tile(self.codes, (len(part), 1))
            variants[np.arange(len(part)), items[part]] = codes[part]
            parts.append(self.result.judge.rescore(self.row, variants))
        return np.hstack(parts)
