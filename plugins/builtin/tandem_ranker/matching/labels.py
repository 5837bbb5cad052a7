"""The texts by which a node can be named."""

import re

from tandem_core.protocol import Node

MAX_COMPOUND_NAME = 120
_MAY_BE_COMPOUND = re.compile("[?？,，$€£¥]")
_AFTER_A_QUESTION = re.compile(r"[^?？]+[?？]\s*(\w.*)")  # New here? Sign up
_YES_OR_NO = re.compile(r"(?i)(yes|no|ok|是|否|好的?)[,，]")  # Yes, renew
_BEFORE_A_PRICE = re.compile(r"(.+?)\s*[-–—·(（]\s*\+?[$€£¥]\s?\d.*")  # Pro – $9


def labels_of(node: Node) -> list[str]:
    return [label for label in (node.name, *node.aliases) if label]


def labels_and_parts(node: Node) -> list[str]:
    """Its labels, and the parts of its name that can stand alone. A node without a label has one empty label."""
    name = node.name
    if len(name) > MAX_COMPOUND_NAME or not _MAY_BE_COMPOUND.search(name):
        return labels_of(node) or [""]
    answer = _AFTER_A_QUESTION.fullmatch(name) or _YES_OR_NO.match(name)
    priced = _BEFORE_A_PRICE.fullmatch(name)
    return labels_of(node) + [found[1] for found in (answer, priced) if found]
