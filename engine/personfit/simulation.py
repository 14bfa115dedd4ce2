"""The one generator: typical answers from GRM items, and each kind of careless answering.

Random numbers are drawn in a fixed order and for everybody, so under one seed a changed setting moves
only what it governs.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import logit

from personfit.arrays import MISSING, Codes, Floats, Ints
from personfit.errors import InputError, did_you_mean, listed
from personfit.model.items import LOGISTIC_VARIANCE, Items, slope_of_loading
from personfit.model.parameters import Parameters
from personfit.model.responses import Questionnaire
from personfit.model.typical import style_weights
from personfit.survey.settings import ScaleSettings, Settings
from personfit.survey.survey import Survey, survey_of
from personfit.survey.table import table_of

KINDS = ("random", "straight line", "midpoint", "one-sided")
SHAPES = ("uniform", "modal", "skewed", "floor", "ceiling")
# The mixture paper's cumulative proportions for four categories; other counts are interpolated.
PAPER_SHAPES = {"uniform": (0.25, 0.5, 0.75), "modal": (0.15, 0.5, 0.85), "skewed": (0.2, 0.3, 0.5)}
FAILING_IF_CARELESS = 0.5
FAILING_IF_ATTENTIVE = 0.02
STRAY_ANSWERS = 0.03  # a straight-liner's slips


@dataclass(frozen=True)
class Simulated:
    """A simulated survey and the truth behind it."""

    answers: pd.DataFrame  # codes from 1
    truth: pd.DataFrame  # kind, careless, style, and a trait for each scale
    items: dict[str, Items]
    settings: Settings
    seconds: Floats | None
    checks: dict[str, Ints] = field(default_factory=dict)  # by column: 1 where passed, else 0

    @property
    def table(self) -> pd.DataFrame:
        """As a file would hold it."""
        table = self.answers.astype("Int64").assign(**({} if self.seconds is None else {"seconds": self.seconds}))
        table.insert(0, "id", np.arange(1, len(table) + 1))
        return table.assign(**self.checks)

    @property
    def survey(self) -> Survey:
        return survey_of(table_of(self.table, "simulated survey"), self.settings)


def simulate(
    n: int = 1000,
    *,
    scales: int = 1,
    items: int = 8,
    categories: int = 5,
    loading: float = 0.7,
    loading_sd: float = 0.05,
    shape: str = "uniform",
    difficulty_sd: float = 0.0,
    reverse: int = 0,
    careless: float | Mapping[str, float] = 0.0,
    correlation: float = 0.3,
    style_sd: float = 0.0,
    second_trait: float = 0.0,
    wording: float = 0.0,
    opposite: float = 0.0,
    lapse: float = 0.0,
    missing: float = 0.0,
    fast: float | None = None,
    checks: int = 0,
    seed: int | Sequence[int] = 0,
) -> Simulated:
    """Simulate a survey of `scales` scales with `items` items each.

    careless: the share of random responders, or shares by kind, as {"random": .05, "midpoint": .05}.
    shape, difficulty_sd: the thresholds' pattern, and how far the items' own locations scatter.
    reverse: reverse-worded items in each scale.   correlation: between the scales' traits.
    style_sd: of the log factor by which a typical person's thresholds spread.
    second_trait: how far each scale's later half of items measures another trait, from 0 to 1.
    wording: the loading of reverse-worded items on a factor of their own.
    opposite: the share of honest people whose item locations are mirrored.
    lapse: the share of honest people who answer the last third of the scales, or of the only one, at random.
    fast: adds total times, with this share of the honest as fast as the careless.
    checks: adds this many attention checks, passed by the answer 1. The careless fail half, and the attentive 2%.
    """
    shares = dict(careless) if isinstance(careless, Mapping) else {"random": careless}
    _check(n, scales, items, categories, loading, shape, reverse, shares)
    streams = np.random.default_rng(seed).spawn(scales + 2)
    person = streams[0]
    kinds = np.array([*shares, "typical"])[np.searchsorted(np.cumsum(list(shares.values())), person.random(n), "right")]
    general, style, wording_factor = person.standard_normal((3, n))
    is_opposite, lapses, is_fast = person.random((3, n)) < np.array([[opposite], [lapse], [fast or 0]])

    names = ["scale"] if scales == 1 else [f"scale_{s + 1}" for s in range(scales)]
    is_reversed = np.isin(np.arange(items), spread_out(items, reverse))
    blocks = []
    true_items = {}
    traits = {}
    for name, rng in zip(names, streams[2:]):
        trait, other = np.sqrt(correlation) * general + np.sqrt(1 - correlation) * rng.standard_normal((2, n))
        item_rng, answer_rng = rng.spawn(2)
        loadings, locations = item_rng.standard_normal((items, 2)).T * [[loading_sd], [difficulty_sd]]
        loadings = np.clip(loading + loadings, 0.05, 0.97)
        true_items[name] = design_items(loadings, categories, shape, locations, is_reversed)
        traits[name] = trait
        theta = np.tile(trait[:, None], items)
        theta[:, items // 2 :] = (np.sqrt(1 - second_trait**2) * trait + second_trait * other)[:, None]
        theta += np.outer(wording * wording_factor, is_reversed / loadings)
        theta[is_opposite] += 2 * true_items[name].thresholds.mean(axis=1) / true_items[name].slopes
        blocks.append(draw_typical(true_items[name], theta, answer_rng, style_sd * style))
    codes = np.hstack(blocks)

    n_categories = np.full(codes.shape[1], categories)
    for kind, rng in zip(KINDS, streams[1].spawn(len(KINDS))):
        if shares.get(kind):
            codes = np.where((kinds == kind)[:, None], draw_careless(kind, n, n_categories, rng), codes)
    lapses &= kinds == "typical"
    tail = items * scales - (items * round(scales / 3) or -(-items // 3))
    codes[lapses, tail:] = draw_careless("random", lapses.sum(), n_categories[tail:], streams[1])
    if missing:
        codes[person.random(codes.shape) < missing] = MISSING

    item_names = [[f"{'i' if scales == 1 else f's{s + 1}_'}{i + 1:02}" for i in range(items)] for s in range(scales)]
    offered = tuple(range(1, categories + 1))
    check_names = [f"check_{number + 1}" for number in range(checks)]
    settings = Settings(
        id="id",
        checks=dict.fromkeys(check_names, (1,)),
        times=() if fast is None else ("seconds",),
        scales={
            name: ScaleSettings(tuple(of_scale), offered, tuple(np.array(of_scale)[is_reversed].tolist()))
            for name, of_scale in zip(names, item_names)
        },
    )
    hurried = (kinds != "typical") | is_fast
    seconds = None if fast is None else (4 * codes.shape[1] * person.lognormal(-0.9 * hurried, 0.35)).round(1)
    failing = np.where(kinds == "typical", FAILING_IF_ATTENTIVE, FAILING_IF_CARELESS)
    passed = {
        name: (rng.random(n) >= failing).astype(int) for name, rng in zip(check_names, person.spawn(len(check_names)))
    }
    truth = {"kind": kinds, "careless": kinds != "typical", "lapsed": lapses, "opposite": is_opposite}
    return Simulated(
        pd.DataFrame(np.where(codes == MISSING, np.nan, codes + 1.0), columns=np.ravel(item_names).tolist()),
        pd.DataFrame({**truth, "style": style_sd * style, **{f"theta_{name}": t for name, t in traits.items()}}),
        true_items,
        settings,
        seconds,
        passed,
    )


def design_items(loadings: Floats, categories: int, shape: str, locations: Floats, reverse: np.ndarray) -> Items:
    """Items as the mixture paper builds them."""
    steps = np.arange(1, categories) / categories
    if shape in PAPER_SHAPES:
        standardised = logit(np.interp(steps, np.linspace(0, 1, 5), [0, *PAPER_SHAPES[shape], 1]))
    else:
        standardised = 0.6 * logit(steps) + (1.2 if shape == "floor" else -1.2)
    thresholds = (standardised + locations[:, None]) * np.sqrt(LOGISTIC_VARIANCE / (1 - loadings**2))[:, None]
    return mirrored(Items.of(slope_of_loading(loadings), thresholds), reverse)


def mirrored(items: Items, which: np.ndarray) -> Items:
    """With these items worded the other way round."""
    coefficients = items.coefficients.copy()
    for item in np.flatnonzero(which):
        k = items.n_categories[item]
        coefficients[item, :k] = -np.r_[coefficients[item, 0], coefficients[item, k - 1 : 0 : -1]]
    return Items(coefficients, items.n_categories)


def draw_typical(items: Items, theta: Floats, rng: np.random.Generator, style: Floats | float = 0.0) -> Codes:
    """`theta` is (persons,) or (persons, items)."""
    theta = theta[:, None] if theta.ndim == 1 else theta
    latent = theta * items.slopes + rng.logistic(size=(len(items), len(theta))).T
    if np.any(style):
        middle = np.nanmedian(items.thresholds, axis=1)
        latent = middle + (latent - middle) / np.exp(style)[:, None]
    codes = np.zeros(latent.shape, np.int8)
    for threshold in items.thresholds.T:
        codes += latent > threshold
    return codes


def draw_careless(
    kind: str, n: int, n_categories: Ints, rng: np.random.Generator, guessing: Floats | None = None
) -> Codes:
    """A person has a place on the answer scale, from 0 to 1, and answers scatter around it."""
    place = rng.random((n, 1))
    chance = rng.random((len(n_categories), n)).T
    if kind == "random":
        position = chance
    elif kind == "straight line":
        position = np.where(chance < STRAY_ANSWERS, chance / STRAY_ANSWERS, place)
    else:
        centre = 0.5 if kind == "midpoint" else np.where(place < 0.5, 0.22, 0.78)
        position = centre + 0.06 * logit(chance)
    codes = np.clip(np.floor(position * n_categories), 0, n_categories - 1)
    return (codes if guessing is None else np.where(guessing > 0, chance < guessing, codes)).astype(np.int8)


def draw_mixture(mixture: Parameters, n: int, rng: np.random.Generator) -> Codes:
    """From the paper's mixture. Items draw in order of slope, so the columns' order leaves no trace."""
    order = np.argsort(mixture.items.slopes, kind="stable")
    items = mixture.items[order]
    guessing = None if mixture.guessing is None else mixture.guessing[order]
    codes = draw_typical(items, rng.standard_normal(n), rng)
    is_random = rng.random(n) < mixture.prevalence
    codes[is_random] = draw_careless("random", is_random.sum(), items.n_categories, rng, guessing)
    return codes[:, np.argsort(order)]


def draw_whole_survey(fitted: Parameters, sizes: Ints | Sequence[int], n: int, rng: np.random.Generator) -> Codes:
    """Typical persons under the whole-survey model, whose scales have these numbers of items."""
    loadings = np.zeros(len(sizes)) if fitted.loadings is None else fitted.loadings
    traits = rng.standard_normal((n, 1)) * loadings + rng.standard_normal((n, len(sizes))) * np.sqrt(1 - loadings**2)
    style = 0.0 if fitted.style is None else rng.choice(fitted.quadrature.styles, n, p=style_weights(fitted))
    return draw_typical(fitted.items, np.repeat(traits, sizes, axis=1), rng, style)


def draw_from_classes(fitted: Parameters, questionnaire: Questionnaire, n: int, rng: np.random.Generator) -> Codes:
    """Persons of all the whole-survey model's classes, in their fitted shares."""
    codes = draw_whole_survey(fitted, questionnaire.scale_sizes, n, rng)
    shares = fitted.class_shares
    classes = rng.choice(list(shares), n, p=np.array(list(shares.values())) / sum(shares.values()))
    for name, latent in fitted.classes.items():
        variants = np.where(
            classes == name, rng.choice(len(latent.shares), n, p=latent.shares / latent.shares.sum()), -1
        )
        for variant in np.unique(variants[variants >= 0]).tolist():
            codes[variants == variant] = latent.draw(questionnaire, variant, int((variants == variant).sum()), rng)
    return codes


def draw_gaps(codes: Codes, n: int, rng: np.random.Generator) -> np.ndarray:
    """Sets of missing items, drawn from those of the persons with any answer."""
    missing = (codes == MISSING).sum(axis=1)
    ranked = np.argsort(missing, kind="stable")[: max(np.count_nonzero(missing < codes.shape[1]), 1)]
    return codes[rng.choice(ranked, n)] == MISSING


def spread_out(items: int, count: int) -> Ints:
    """The positions of `count` items, spaced evenly among all."""
    return ((np.arange(count) + 0.5) * items / max(count, 1)).astype(int)


def _check(
    n: int, scales: int, items: int, categories: int, loading: float, shape: str, reverse: int, shares: dict[str, float]
) -> None:
    for name, known in [*((kind, KINDS) for kind in shares), (shape, SHAPES)]:
        if name not in known:
            raise InputError(f"'{name}' is not one of {listed(known)}.{did_you_mean(name, known)}")
    if min(shares.values(), default=0) < 0 or sum(shares.values()) > 1:
        raise InputError("The careless shares must be zero or more, and add up to 1 at most.")
    if min(n, scales, items - 1, categories - 1) < 1 or not 0 <= reverse <= items or not 0 < loading < 1:
        raise InputError(
            "A simulation needs a person, a scale, two items, two categories, a loading between 0 and 1, "
            "and no more reversed items than items."
        )
