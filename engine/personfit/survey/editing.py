"""Changes to the settings that touch more than one key."""

from dataclasses import replace

from personfit.errors import InputError
from personfit.survey.settings import ScaleSettings, Settings


def with_scale(settings: Settings, name: str, scale: ScaleSettings, replacing: str | None) -> Settings:
    """An item belongs to one scale, so it leaves any other. A scale that is left with one item goes."""
    if not name or (name != replacing and name in settings.scales):
        raise InputError("Give the scale a name that no other scale has.")
    scales = {}
    for other, own in settings.scales.items():
        rest = own.keeping(set(own.items) - set(scale.items))
        if other == replacing:
            scales[name] = scale
        elif len(rest.items) > 1:
            scales[other] = rest
    return replace(settings, scales=scales | {name: scale})
