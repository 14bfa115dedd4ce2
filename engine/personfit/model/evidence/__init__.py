"""The sources of evidence beside the answers. Each is one module, and one entry here."""

from personfit.model.evidence.base import Source
from personfit.model.evidence.checks import Checks
from personfit.model.evidence.times import Times

SOURCES: dict[str, type[Source]] = {kind.name: kind for kind in (Times, Checks)}
