"""The manual's examples run, in order, in a folder that holds the sample data."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from personfit.diagnostics.indices import INDICES
from personfit.survey.settings import parse_settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, run, samples, tmp_path, monkeypatch):
    shutil.copytree(samples, tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text("utf-8"), {}
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text, re.S):
        if language == "python":
            exec(block, names)
        elif language == "toml":
            assert parse_settings(block.encode()).to_dict()
        for command in re.findall(r"^personfit ((?:inspect|screen|score|study) .*)", block, re.M):
            done = run(*shlex.split(command))
            assert done.exit_code == 0, done.stderr
    links = re.findall(r"\]\((?!https?:)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_index_is_in_the_manual():
    text = (ROOT / "docs" / "coming-from-r.md").read_text("utf-8")
    assert [key for key in INDICES if f"`{key}`" not in text] == []
