"""Installs the wheel, the source archive and the git repository outside the checkout, with pip and with uv,
and takes a sample to its verdicts in each: python .ci/installs.py [PYTHON ...]
"""

import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests"))
from driver import PATIENCE, Server, Visitor, chromium  # noqa: E402

UV = (sys.executable, "-m", "uv", "--quiet")


def run(*command):
    subprocess.run(list(map(str, command)), check=True)


def install(python, tool, source, home):
    """One environment for each tool. After the first source, only personfit itself is replaced."""
    own, is_new = home / "bin" / "python", not home.exists()
    if is_new:
        run(python, "-m", "venv", home)
    if tool == "pip":
        run(own, "-m", "pip", "install", "--quiet", source, *([] if is_new else ["--force-reinstall", "--no-deps"]))
    else:
        run(*UV, "pip", "install", "--python", own, "--reinstall-package", "personfit", source)


def main(pythons):
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        folder = Path(name)
        run(*UV, "build", "--out-dir", folder / "dist", ROOT)
        sources = {
            "wheel": next(folder.glob("dist/*.whl")),
            "source archive": next(folder.glob("dist/*.tar.gz")),
            "git URL": f"git+{ROOT.as_uri()}",
        }
        for (number, python), tool, kind in product(enumerate(pythons), ("pip", "uv"), sources):
            home = folder / f"{tool}{number}"
            install(python, tool, sources[kind], home)
            with Server(folder, command=[home / "bin" / "personfit"]) as server:
                visitor = Visitor(browser, server.url)
                visitor.click("Random clickers")
                visitor.click("See the verdicts")
                visitor.page.get_by_text("looks careless").wait_for(timeout=PATIENCE)
                visitor.open("Report")
                assert "Findings" in visitor.download("Report", folder).read_text("utf-8")
                visitor.context.close()
            print(f"{Path(python).name}, {tool}, {kind}: opens the dashboard and writes a report", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or [sys.executable])
