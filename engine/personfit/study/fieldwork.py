"""A simulated wave of fieldwork, in which three of thirty interviewers and one stretch of days can go wrong."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from personfit.arrays import Codes, Ints
from personfit.simulation import Simulated, simulate

INTERVIEWERS = 30
COPIER = "Int 07"
RUSHER = "Int 19"
INVENTOR = "Int 23"
FIRST_DAY = pd.Timestamp("2025-03-03 09:00")
N_DAYS = 21
BAD_DAY = 14  # counted from 0; from here on more of the respondents are careless
CATEGORIES = 5
CHECKS = {"check_1": 2, "check_2": 5}


@dataclass(frozen=True)
class Wave:
    simulated: Simulated
    paradata: pd.DataFrame  # the interviewer, the start, the checks, an address and a bot score

    @property
    def table(self) -> pd.DataFrame:
        return pd.concat([self.simulated.table, self.paradata], axis=1)


def simulate_wave(n: int = 1500, *, faults: bool = True, surge: bool = True, seed: int = 0) -> Wave:
    """Five scales, with one respondent in twenty careless.

    faults: one interviewer copies half of their records, one rushes, and one makes up plausible answers.
    surge: from `BAD_DAY` on, one respondent in five is careless.
    """
    rng = np.random.default_rng(seed)
    careless = {"random": 0.13, "straight line": 0.04, "midpoint": 0.03}
    design = {"scales": 5, "reverse": 2, "loading": 0.65, "difficulty_sd": 0.35, "style_sd": 0.2, "fast": 0.03}
    pool = simulate(2 * n, careless=careless, seed=seed, **design)  # type: ignore[arg-type]
    days = np.sort(rng.integers(N_DAYS, size=n))
    is_careless = rng.random(n) < np.where(surge & (days >= BAD_DAY), 0.2, 0.05)
    workloads = rng.dirichlet(np.full(INTERVIEWERS, 20.0))
    interviewers = np.char.add("Int ", np.char.zfill((1 + rng.choice(INTERVIEWERS, n, p=workloads)).astype(str), 2))
    is_careless &= ~(faults & np.isin(interviewers, [COPIER, INVENTOR]))

    rows = np.empty(n, int)
    for kind in (True, False):
        rows[is_careless == kind] = np.flatnonzero(pool.truth["careless"] == kind)[: np.sum(is_careless == kind)]
    codes = (pool.answers.to_numpy()[rows] - 1).astype(np.int8)
    assert pool.seconds is not None
    paces = rng.lognormal(0, 0.06, INTERVIEWERS)  # honest interviewers differ too
    seconds = pool.seconds[rows] * paces[pd.factorize(interviewers, sort=True)[0]]
    if faults:
        copier, inventor = (np.flatnonzero(interviewers == name) for name in (COPIER, INVENTOR))
        originals, copies = np.array_split(copier, 2)
        codes[copies] = with_changes(codes[rng.choice(originals, len(copies))], 0.05, CATEGORIES, rng)
        codes[inventor] = _plausible(pool, len(inventor), rng)
        seconds[interviewers == RUSHER] *= 0.5

    simulated = replace(
        pool,
        answers=pd.DataFrame(codes + 1.0, columns=pool.answers.columns),
        truth=pool.truth.iloc[rows].reset_index(drop=True),
        seconds=seconds.round(1),
    )
    starts = FIRST_DAY + pd.to_timedelta(np.sort(days * 24 * 60 + rng.integers(10 * 60, size=n)), "min")
    paradata = {"interviewer": interviewers, "started": starts.strftime("%Y-%m-%d %H:%M")}
    return Wave(simulated, pd.DataFrame(paradata | _signs(is_careless, rng)))


def with_changes(codes: Codes, share: float, n_categories: int | Ints, rng: np.random.Generator) -> Codes:
    """With this share of each row's answers changed to another category. Gaps stay."""
    n_changed = round(share * codes.shape[1])
    is_changed = rng.random(codes.shape).argsort(axis=1) < n_changed
    others = (codes + rng.integers(1, n_categories, codes.shape)) % n_categories
    return np.where(is_changed & (codes >= 0), others, codes).astype(np.int8)


def _plausible(pool: Simulated, n: int, rng: np.random.Generator) -> Codes:
    """What somebody who knows the usual answers would write: an ordinary person each time, with few surprises."""
    blocks = []
    for items in pool.items.values():
        latent = rng.normal(0, 0.5, (n, 1)) * items.slopes + 0.6 * rng.logistic(size=(n, len(items)))
        blocks.append((latent[:, :, None] > items.thresholds).sum(axis=2))
    return np.hstack(blocks)


def _signs(is_careless: np.ndarray, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Attention checks, a bot score, and addresses from the range that is reserved for examples."""
    n = len(is_careless)
    signs = {}
    for name, passing in CHECKS.items():
        wrong = (passing - 1 + rng.integers(1, CATEGORIES, n)) % CATEGORIES + 1
        signs[name] = np.where(rng.random(n) < np.where(is_careless, 0.6, 0.03), wrong, passing)
    signs["bot_score"] = rng.beta(np.where(is_careless, 4, 9), 2).round(1)
    signs["ip_address"] = np.array([f"2001:db8::{host:x}" for host in rng.integers(40 * n, size=n)])
    return signs
