"""The latent classes beside the typical one. Each is one module, and one entry here."""

from personfit.model.classes.base import LatentClass
from personfit.model.classes.cycle import Cycle
from personfit.model.classes.item_by_item import ItemByItem
from personfit.model.classes.one_opinion import OneOpinion
from personfit.model.classes.random import Random
from personfit.model.classes.shifting import Shifting
from personfit.model.classes.steady import Steady
from personfit.model.classes.straight_line import StraightLine
from personfit.model.classes.zigzag import Zigzag

CLASSES: dict[str, type[LatentClass]] = {
    kind.name: kind for kind in (Random, Steady, Shifting, StraightLine, Zigzag, Cycle, ItemByItem, OneOpinion)
}
