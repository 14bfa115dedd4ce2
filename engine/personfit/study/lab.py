"""The Lab's experiments: a simulated survey, its fits, and the truth to hold them against."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit

from personfit.arrays import MISSING
from personfit.caching import computed
from personfit.diagnostics.comparison import information_table, models_of
from personfit.diagnostics.fit import ScaleFit
from personfit.diagnostics.fitted_model import Calibrated
from personfit.diagnostics.pairs import observed_pair
from personfit.screening.screen import Model, Screening, screen
from personfit.simulation import Simulated, simulate
from personfit.verdict.verdicts import VERDICTS, GrayZone
from personfit.wording import percent


@dataclass(frozen=True)
class Setting:
    prevalence: float = 0.2
    loading: float = 0.7
    shape: str = "modal"
    items: int = 8
    categories: int = 4
    n: int = 4000
    kind: str = "random"
    reverse: int = 0
    style_sd: float = 0.0
    scales: int = 1
    difficulty_sd: float = 0.0
    model: Model = "paper"
    seed: int = 0


@dataclass(frozen=True)
class Lesson:
    question: str
    setting: Setting
    view: str
    control: str  # the setting to play with, which is shown first
    try_this: str
    notice: str


LESSONS = {
    "Calibration bias": Lesson(
        "What do random responders do to the items' parameters?",
        Setting(),
        "Bias",
        "prevalence",
        "Move prevalence down to 0, then up to 0.4.",
        "The GRM's slopes shrink and its thresholds pull inward, while the mixture stays on the truth.",
    ),
    "Why skewed scales are hard": Lesson(
        "Why are the same random responders easy to find on one scale and hard on another?",
        Setting(shape="skewed", loading=0.4),
        "Answers",
        "shape",
        "Switch the shape between skewed and modal.",
        (
            "Under modal thresholds honest people avoid the corners, where random answers stand "
            "out. Under skewed ones they are everywhere."
        ),
    ),
    "The price of a gray zone": Lesson(
        "What does it cost to be surer of the flags?",
        Setting(shape="uniform"),
        "Who is caught",
        "loading",
        "Narrow the gray zone to 0.5, then widen it.",
        "Wrong flags and misses turn into undecided people, whom somebody has to review.",
    ),
    "Why lz misses a straight line": Lesson(
        "Does a person-fit statistic notice someone who always gives the same answer?",
        Setting(prevalence=0.1, kind="straight line", shape="uniform", categories=5),
        "lz",
        "reverse",
        "Raise the number of reversed items from 0 to 4.",
        (
            "With all items pointing one way a straight line fits better than honest answers do. Reversed items "
            "expose the lines at the ends of the scale; those near the middle still pass."
        ),
    ),
    "Why extreme responders are wrongly flagged": Lesson(
        "Everybody here is honest. Why does the paper's model flag some?",
        Setting(prevalence=0.0, style_sd=0.5, categories=5),
        "Who is caught",
        "style_sd",
        "Move the response style down to 0, and back.",
        (
            "People who like the end categories give answers that a GRM finds as unlikely as random ones. In a "
            "free experiment, the whole-survey model allows for style."
        ),
    ),
    "What more scales buy": Lesson(
        "One short scale cannot tell. Can several?",
        Setting(shape="uniform", loading=0.5, items=5, scales=1, n=1000, reverse=1, model="survey"),
        "Who is caught",
        "scales",
        "Raise the number of scales from 1 to 5.",
        "Weak evidence from each scale adds up, and the two groups pull apart.",
    ),
    "Bell's person response curve": Lesson(
        "What does misfit look like for one person?",
        Setting(prevalence=0.1, shape="uniform", loading=0.5, items=40, categories=2, n=350, difficulty_sd=0.7),
        "Response curves",
        "loading",
        "Change the loading, and draw new samples.",
        (
            "An attentive person's chance of success falls as items get harder. A curve that does not fall "
            "and a large Rasch misfit are the same finding."
        ),
    ),
}
STUDENT_ITEMS = (
    "I enjoy meeting new people",
    "I like to start conversations",
    "I feel at ease in a group",
    "I look forward to parties",
    "I like to have people around me",
    "I make friends quickly",
    "I get energy from company",
    "I speak up in meetings",
)


@dataclass(frozen=True)
class Experiment:
    setting: Setting

    @computed
    def simulated(self) -> Simulated:
        s = self.setting
        shared = {
            name: getattr(s, name)
            for name in ("scales", "items", "categories", "loading", "shape", "style_sd", "difficulty_sd", "seed")
        }
        return simulate(s.n, careless={s.kind: s.prevalence}, reverse=min(s.reverse, s.items // 2), **shared)

    @computed
    def result(self) -> Screening:
        return screen(self.simulated.survey, self.setting.model, starts=1)

    @property
    def fit(self) -> ScaleFit:
        """Of the first scale."""
        return next(iter(self.result.scales.values()))

    @property
    def careless(self) -> np.ndarray:
        return self.simulated.truth["careless"].to_numpy()

    def fitted(self) -> "Experiment":
        self.fit, self.result.settled_log_odds  # noqa: B018
        return self

    def sentence(self, revealed: bool) -> str:
        flagged = percent(float(np.mean(self.result.log_odds > 0)), 1)
        truth = f", and {percent(self.careless.mean(), 1)} truly are careless" if revealed else ""
        return f"The model puts {flagged} above a probability of one half{truth}."

    def csv(self) -> bytes:
        return self.simulated.table.assign(careless=self.careless.astype(int)).to_csv(index=False).encode()

    def by_truth(self, values: np.ndarray) -> dict[str, np.ndarray]:
        return {"attentive": values[~self.careless], "careless": values[self.careless]}

    def true_pair(self) -> dict[str, np.ndarray]:
        """The joint answers of the truly careless to the first two items."""
        return {
            "Truly careless": observed_pair(self.fit.scale.codes[self.careless], 0, 1, (self.setting.categories,) * 2)
        }

    @staticmethod
    def telling_rows(fit: pd.Series) -> dict[str, int]:
        ranked = fit.dropna().sort_values().index
        return {"A person who fits well": int(ranked[len(ranked) // 10]), "The worst fit": int(ranked[-1])}

    def models(self, revealed: bool) -> dict[str, Calibrated]:
        truth = Calibrated(next(iter(self.simulated.items.values())), self.fit.scale.items)
        return models_of(self.fit) | ({"Truth": truth} if revealed else {})

    def information(self, revealed: bool) -> pd.DataFrame:
        return information_table(self.models(revealed))

    def tally(self, zone: GrayZone) -> dict[str, int]:
        verdicts, careless = np.array(VERDICTS)[self.result.verdicts(zone)], self.careless
        rules = {
            "Caught": ("aberrant", careless),
            "Missed": ("typical", careless),
            "Careless, undecided": ("undecided", careless),
            "Attentive, undecided": ("undecided", ~careless),
            "Wrongly flagged": ("aberrant", ~careless),
        }
        return {name: int(np.sum((verdicts == verdict) & who)) for name, (verdict, who) in rules.items()}


def student_experiment(setting: Setting) -> Experiment:
    """Eight items of the Lab's kind, calibrated by the paper's model on a sample with some random responders."""
    eight = {"items": len(STUDENT_ITEMS), "scales": 1, "reverse": 0, "kind": "random", "model": "paper"}
    return Experiment(replace(setting, prevalence=max(setting.prevalence, 0.1), shape="uniform", **eight))  # type: ignore[arg-type]


def student_posterior(experiment: Experiment, answers: list[int | None]) -> float:
    codes = np.array([[MISSING if answer is None else answer - 1 for answer in answers]], np.int8)
    return float(expit(experiment.result.judge.rescore(0, codes)[1, 0]))
