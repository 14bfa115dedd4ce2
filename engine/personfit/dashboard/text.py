"""Users' text, kept as text where Streamlit would render Markdown."""

import re
import string

_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")
# Links, emoji and arrows are made after escapes are removed, so an invisible joiner breaks them up.
_EXPANDED = re.compile(r"(:(?=\S)|@|www(?=\.)|[-<>~](?=[->=]))", re.I)


def md(text: object) -> str:
    """Users' text as one line of Markdown that shows it literally."""
    return _PUNCTUATION.sub(r"\\\g<0>", _EXPANDED.sub("\\1\u2060", " ".join(str(text).split())))
