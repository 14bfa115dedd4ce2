"""The simulated surveys that the whole-survey model is held to. Replication r has the seed (SEED, r)."""

SEED = 20270102
REPLICATIONS = 5
BASE = {"n": 4000, "scales": 5, "items": 8, "categories": 5, "loading": 0.7, "reverse": 2, "difficulty_sd": 0.3}
ONE_DIRECTION = {"reverse": 0, "correlation": 0.8}

# Nobody is careless. Name -> (settings, the largest share that may be flagged).
HONEST = {
    "plain": ({}, 0.002),
    "style SD 0.5": ({"style_sd": 0.5}, 0.025),
    "floor effects": ({"shape": "floor"}, 0.025),
    "floor effects, no reversed items": ({"shape": "floor", "reverse": 0}, 0.025),
    "two-dimensional scales": ({"second_trait": 0.9}, 0.025),
    "wording effects": ({"wording": 0.5}, 0.025),
    "no reversed items": ({"reverse": 0}, 0.025),
    "one direction, correlated .8": (ONE_DIRECTION, 0.025),
    "the same, with ceilings": ({**ONE_DIRECTION, "shape": "ceiling"}, 0.025),
    "the same, binary": ({**ONE_DIRECTION, "categories": 2}, 0.025),
    "a fast quarter": ({"fast": 0.25}, 0.025),
}

# At least 95% must be found, and at most 15% of the honest flagged.
MAJORITIES = {
    "40% straight-liners": {"careless": {"straight line": 0.4}},
    "60% straight-liners": {"careless": {"straight line": 0.6}},
    "80% midpoint answerers": {"careless": {"midpoint": 0.8}},
}

MIXED = {"careless": {"random": 0.05, "straight line": 0.05, "midpoint": 0.025, "one-sided": 0.025}}
OPPOSITE = {"opposite": 0.1, "difficulty_sd": 0.8}
LAPSES = {"scales": 9, "items": 10, "lapse": 0.1}

PAPER_DESIGNS = {
    f"{shape}, loading {loading}": {"n": 4000, "categories": 4, "shape": shape, "loading": loading, "careless": 0.2}
    for shape in ("modal", "uniform", "skewed")
    for loading in (0.4, 0.7)
}
