"""The command and the Python lines that give a result again."""

import json
import shlex
from dataclasses import dataclass

from personfit.results.outcome import Outcome
from personfit.storage.document import Choices
from personfit.verdict.verdicts import GrayZone

SETTINGS = "settings.toml"
DECISIONS = "decisions.csv"
CALIBRATION = "calibration.json"


@dataclass(frozen=True)
class Recipe:
    outcome: Outcome
    choices: Choices
    data_files: list[str]  # the survey's batches

    @property
    def other_files(self) -> list[str]:
        """What the lines need besides the data."""
        is_needed = {
            SETTINGS: True,
            CALIBRATION: not self.outcome.result.is_own_fit,
            DECISIONS: self.outcome.log.by_row,
        }
        return [name for name, needed in is_needed.items() if needed]

    def command(self) -> str:
        files = [f"./{name}" if name.startswith("-") else name for name in self.data_files]
        words = ["personfit", "screen" if self.outcome.result.is_own_fit else "score", *files]
        for name in self.other_files:
            words += [f"--{name.partition('.')[0]}", name]
        for key, value in self._options().items():
            option = key.replace("_", "-")
            if isinstance(value, bool):
                words.append(f"--{option}" if value else f"--no-{option}")
            else:
                words += [f"--{option}", *map(str, value if isinstance(value, tuple) else [value])]
        return shlex.join([*words, "--out", "results"])

    def python(self) -> str:
        files = self.data_files
        source = _literal(files[0] if len(files) == 1 else files)
        options = "".join(f", {key}={_literal(value)}" for key, value in self._options().items())
        if self.outcome.result.is_own_fit:
            judging = [f'survey = pf.read({source}, "{SETTINGS}")', f"result = pf.screen(survey{options})"]
        else:
            judging = [f'result = pf.score({source}, "{CALIBRATION}", "{SETTINGS}"{options})']
        decisions = f', decisions="{DECISIONS}"' if DECISIONS in self.other_files else ""
        cleaning = [
            f"cleaning = pf.clean(result{decisions})",
            'cleaning.save("cleaned.csv")',
            "print(cleaning.methods)",
        ]
        return "\n".join(["import personfit as pf", "", *judging, *cleaning])

    def _options(self) -> dict[str, object]:
        """The arguments of `screen` or `score` that are not at their defaults."""
        result = self.outcome.result
        usual = vars(Choices())
        chosen = vars(self.choices) | {"by_group": len(result.items_by_rows()) > 1}
        options = {key: value for key, value in chosen.items() if value != usual[key] and result.is_own_fit}
        zone = self.outcome.zone
        return options | ({} if zone == GrayZone() else {"gray_zone": (float(zone.low), float(zone.high))})


def _literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str | list) else repr(value)
