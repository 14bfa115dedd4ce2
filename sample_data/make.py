"""Writes the sample surveys. All are simulated: python sample_data/make.py"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import personfit as pf
from personfit.simulation import Simulated
from personfit.study import fieldwork
from personfit.survey.plan import Registration, plan_of

AGREE = "1=Strongly disagree; 2=Disagree; 3=Neutral; 4=Agree; 5=Strongly agree"
# The generator reverses the third and the seventh of eight items.
WORK = {
    "engagement": (
        "My work absorbs me|I look forward to the working day|I count the hours until I can leave|"
        "I am proud of what I do|Time passes quickly at work|My job inspires me|My work bores me|"
        "I have plenty of energy at work"
    ),
    "team": (
        "My colleagues help when I ask|We share what we know|I feel left out in my team|I can rely on my team|"
        "We solve problems together|My colleagues listen to me|People here work against each other|"
        "I enjoy my team's company"
    ),
    "manager": (
        "My manager makes time for me|I get useful feedback|My manager ignores my ideas|My manager keeps promises|"
        "I know what is expected of me|Good work is noticed|I am blamed for others' mistakes|"
        "My manager treats people fairly"
    ),
    "balance": (
        "I have time for my private life|I can switch off after work|Work keeps me awake at night|"
        "My workload is manageable|I can take breaks when I need them|My hours suit me|"
        "I am too tired for anything after work|I can take leave without worry"
    ),
    "growth": (
        "I learn new things at work|I get the training that I need|I feel stuck in my role|I can use my strengths|"
        "I see a future here|I get tasks that stretch me|My skills are going to waste|"
        "Someone encourages my development"
    ),
}
READING = (
    "I enjoy reading|I look forward to starting a book|I like to talk about what I read|A book makes a good present|"
    "I lose track of time when I read|I like libraries and bookshops|I read in my free time|"
    "I would like more time to read"
)
SERVICE = {
    "staff": (
        "The staff were friendly|The staff knew their job|I was greeted promptly|"
        "My questions were answered|I felt welcome|The staff were patient"
    ),
    "rooms": (
        "The room was clean|The bed was comfortable|The room was quiet|The room was well equipped|"
        "The bathroom was in good order|The room matched its description"
    ),
    "value": (
        "The price was fair|The bill was clear|Breakfast was worth its price|I would stay again|"
        "I would recommend the hotel|The stay met my expectations"
    ),
}


def write(
    name: str,
    simulated: Simulated,
    texts: dict[str, str],
    labels: str,
    extra: pd.DataFrame | None = None,
    **roles: object,
) -> None:
    scales, names, wording = {}, {}, {}
    for (scale, joined), stated in zip(texts.items(), simulated.settings.scales.values()):
        names |= {item: f"{scale}_{number}" for number, item in enumerate(stated.items, 1)}
        wording |= {names[item]: text for item, text in zip(stated.items, joined.split("|")) if text}
        own = {key: tuple(names[item] for item in getattr(stated, key)) for key in ("items", "reverse")}
        scales[scale] = replace(stated, **own, options=roles.pop("options", None))
    table = pd.concat([simulated.table.rename(columns=names), extra], axis=1).assign(
        careless=simulated.truth["careless"].astype(int)
    )
    settings = replace(
        simulated.settings, scales=scales, texts=wording, labels=dict.fromkeys(names.values(), labels), **roles
    )
    folder = Path(__file__).parent / name
    folder.mkdir(exist_ok=True)
    table.to_csv(folder / "data.csv", index=False, lineterminator="\n")
    (folder / "settings.toml").write_text(f"# Simulated data. `careless` is the truth.\n{settings.to_toml()}", "utf-8")


def write_wave() -> None:
    wave = fieldwork.simulate_wave(seed=2)
    registered = {"checks_failed": 2, "seconds_per_item": 1.5, "verdict": "aberrant"}
    write(
        "fieldwork",
        wave.simulated,
        WORK,
        AGREE,
        wave.paradata,
        checks={name: (passing,) for name, passing in fieldwork.CHECKS.items()},
        plan=plan_of({"bots": {"column": "bot_score", "below": 0.5}, **registered}),
        registered=Registration(plan_of(registered)),
    )


def main() -> None:
    write_wave()
    mixed = {"random": 0.04, "straight line": 0.03, "midpoint": 0.02, "one-sided": 0.02}
    staff = pf.simulate(
        1200,
        scales=5,
        reverse=2,
        loading=0.6,
        difficulty_sd=0.35,
        style_sd=0.25,
        careless=mixed,
        lapse=0.03,
        missing=0.01,
        fast=0.05,
        seed=1,
    )
    rng, careless = np.random.default_rng(1), staff.truth["careless"].to_numpy()
    extra = {
        "attention": np.where(rng.random(1200) < np.where(careless, 0.7, 0.02), rng.choice([1, 3, 4, 5], 1200), 2),
        "device": np.where(rng.random(1200) < np.where(careless, 0.65, 0.35), "phone", "computer"),
    }
    write("staff_survey", staff, WORK, AGREE, pd.DataFrame(extra), group="device", checks={"attention": (2,)})

    reading = pf.simulate(2000, categories=4, shape="modal", careless=0.15, seed=2)
    write(
        "random_clickers",
        reading,
        {"reading": READING},
        "1=Disagree a lot; 2=Disagree a little; 3=Agree a little; 4=Agree a lot",
    )

    hotel = pf.simulate(
        800,
        scales=3,
        items=6,
        difficulty_sd=0.4,
        correlation=0.6,
        careless={"straight line": 0.08, "random": 0.04},
        seed=3,
    )
    write("all_one_way", hotel, SERVICE, AGREE)

    test = pf.simulate(
        350, items=40, categories=2, loading=0.42, loading_sd=0.02, difficulty_sd=0.5, careless=0.05, seed=4
    )
    write("reading_test", test, {"question": ""}, "1=wrong; 2=right", options=2)


if __name__ == "__main__":
    main()
