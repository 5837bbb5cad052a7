"""Putting text from screens and programs into a prompt: marked as data, and within a size."""

import re

CUT = " …(left out)… "
# Our own tags, and those of common chat templates, which a local server obeys wherever they stand.
_MARKER = re.compile(
    r"""
      [<＜] (?= \s*+ [\W_]{0,8} \s*+ (?:data|task)\b )
    | < (?= [|｜] | /? (?:s|think|thinking|reasoning|start_of_turn|end_of_turn) > )
    | \[ (?= /?INST\] )
    """,
    re.IGNORECASE | re.VERBOSE,
)


def fence(name: str, text: str) -> str:
    """Mark text as data. Nothing in it can close the fence, or open the one that holds the user's words."""
    return f'<data name="{name}">\n{_MARKER.sub("‹", text)}\n</data>'


def clip(text: str, limit: int) -> str:
    """Text with its middle cut out, if it is longer than `limit`."""
    half = max(limit - len(CUT), 0) // 2
    return text if len(text) <= limit else text[:half] + CUT + text[len(text) - half :]
