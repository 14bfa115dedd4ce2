"""Starts the server, and holds what the command line asked of it."""

import socket
import subprocess
import sys
import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from personfit.dashboard.memory import use_one_heap
from personfit.errors import InputError

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the app inside the package; a checkout has it at the top.
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app" / "app.py").exists() else _PACKAGE.parents[1]
EVERY_INTERFACE = "0.0.0.0"


@dataclass
class Launch:
    file: Path | None = None
    settings: Path | None = None
    served: bool = False
    scheduler: str | None = None


LAUNCH = Launch()


def launch(
    file: Path | None,
    settings: Path | None,
    port: int | None,
    no_browser: bool,
    serve: str | None,
    scheduler: str | None,
) -> None:
    for path in (file, settings):
        if path and not path.is_file():
            raise InputError(f"Cannot open '{path}': there is no such file.")
    if file and serve:
        raise InputError("With --serve every visitor would see that file. Leave it out, and upload it in the browser.")
    if port:
        _check_free(port)
    LAUNCH.file = file
    LAUNCH.settings = settings
    LAUNCH.served = serve is not None
    LAUNCH.scheduler = scheduler
    use_one_heap()
    compile_in_background()

    from streamlit.web import cli

    # Flags outrank the user's own Streamlit settings and environment, which must not open the server by accident.
    flags = {
        "server.address": EVERY_INTERFACE if serve else "127.0.0.1",
        "browser.gatherUsageStats": "false",
        "server.headless": str(no_browser or bool(serve)),
    }
    flags |= ({"server.port": str(port)} if port else {}) | ({"browser.serverAddress": serve} if serve else {})
    hosts = [f"--server.allowedHosts={host}" for host in ("localhost", "127.0.0.1", serve) if host]
    cli.main(
        ["run", str(APP_FOLDER / "app.py"), *hosts, *(f"--{flag}={value}" for flag, value in flags.items())],
        prog_name="personfit",
    )


@cache
def compile_in_background() -> None:
    """In a process of its own, since compiling holds the interpreter's lock and would stall the pages."""

    def compile_then_load() -> None:
        subprocess.run([sys.executable, "-P", "-m", "personfit.screening.warm_up"], capture_output=True, check=False)
        from personfit.screening.warm_up import warm_up

        warm_up()

    threading.Thread(target=compile_then_load, daemon=True).start()


def _check_free(port: int) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        raise InputError(
            f"Port {port} is in use or not allowed. Choose another with --port, or leave it out."
        ) from error
