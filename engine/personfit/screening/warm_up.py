"""Runs every kernel once, so that it is compiled and cached on disk before anybody waits for it."""

from personfit.diagnostics.pairs import ItemPair
from personfit.screening.screen import screen
from personfit.simulation import simulate


def warm_up() -> None:
    result = screen(simulate(60, scales=3, items=8, careless=0.2).survey, starts=1)
    result.persons, result.indices.values  # noqa: B018
    result.scales["scale_1"].robustness([0])
    result.scales["scale_1"].mixture.standard_errors  # noqa: B018
    ItemPair(result.scales["scale_1"], 0, 1).observed()


if __name__ == "__main__":
    warm_up()
