"""The workspaces in memory. Their number is bounded, and idle ones are given back."""

import secrets
import threading
import time

from personfit.dashboard.workspace import Workspace
from personfit.errors import InputError
from personfit.survey.plan import Registration

MOST_WITH_DATA = 50
MOST = 1000
IDLE_SECONDS = {"local": 24 * 3600, "served": 2 * 3600, "empty": 600}
SWEEP_SECONDS = 60


class Registry:
    def __init__(self) -> None:
        self._workspaces: dict[str, Workspace] = {}
        self._lock = threading.Lock()
        threading.Thread(target=self._sweep_forever, daemon=True).start()

    def find(self, token: str, owner: str) -> Workspace | None:
        workspace = self._workspaces.get(token)
        if workspace is None or not secrets.compare_digest(workspace.owner, owner):
            return None
        workspace.seen = time.monotonic()
        return workspace

    def add(self, workspace: Workspace) -> str:
        """A full server turns newcomers away. It never drops somebody's work to make room."""
        token = secrets.token_urlsafe(12)
        with self._lock:
            if (
                len(self._workspaces) >= MOST
                or sum(w.data is not None for w in self._workspaces.values()) >= MOST_WITH_DATA
            ):
                raise InputError(
                    f"{MOST_WITH_DATA} files are open on this server, which is its limit. Close "
                    "one on its Data page, or try again later."
                )
            self._workspaces[token] = workspace
        return token

    def sweep(self, now: float) -> None:
        with self._lock:
            idle = [token for token, w in self._workspaces.items() if now - w.seen > IDLE_SECONDS[_kind(w)]]
            for token in idle:
                workspace = self._workspaces.pop(token)
                workspace.studies.cancel()
                workspace.close()

    def _sweep_forever(self) -> None:
        while True:
            time.sleep(SWEEP_SECONDS)
            self.sweep(time.monotonic())


def _kind(workspace: Workspace) -> str:
    if not (workspace.data or workspace.studies or workspace.draft != Registration()):
        return "empty"
    return "local" if workspace.reviews.journal else "served"
