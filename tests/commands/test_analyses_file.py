import json

import pandas as pd
import pytest

import personfit as pf

SCALE = '[scales.liking]\nitems = ["i01", "i02", "i03", "i04", "i05", "i06", "i07", "i08"]\n'


@pytest.fixture
def screen(run, tmp_path):
    table = pf.simulate(200, careless=0.15, shape="modal").table
    table = table.assign(score=table["i01"] * 10 + table["id"] % 7, sex=["f", "m"] * 100, wave=1)
    table.assign(region=["north"] + ["south"] * 199).to_csv(tmp_path / "data.csv", index=False)

    def with_settings(text, *options):
        (tmp_path / "settings.toml").write_text(f"{text}\n{SCALE}", "utf-8")
        files = (tmp_path / "data.csv", "--settings", tmp_path / "settings.toml", "--out", tmp_path / "out")
        return run("screen", *files, "--model", "paper", *options)

    return with_settings


def test_screen_writes_the_analyses_that_the_library_finds(screen, tmp_path):
    done = screen('[analyses.main]\noutcome = "score"\npredictors = ["liking", "sex"]')
    analyses = pf.analyse(pf.screen(pf.read(tmp_path / "data.csv", tmp_path / "settings.toml"), "paper"))
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out/analyses.csv"), analyses.table, check_dtype=False)
    assert analyses.sentences["main"] in done.stdout
    assert json.loads((tmp_path / "out/summary.json").read_text())["analyses"] == analyses.sentences
    screen("", "--overwrite")
    assert not (tmp_path / "out/analyses.csv").exists()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('[analyses.main]\noutcome = "scor"', "Analysis 'main': There is no column or scale 'scor'. Did you mean"),
        ('[analyses.main]\noutcome = "score"\npredictors = ["wave"]', "Analysis 'main': 'wave' is constant"),
        ('stratum = "region"', "only one respondent in stratum 'north'"),
    ],
)
def test_an_analysis_that_cannot_be_computed_stops_the_command(screen, tmp_path, settings, message):
    done = screen(settings)
    assert done.exit_code == 2
    assert message in done.stderr
    assert not (tmp_path / "out").exists()
