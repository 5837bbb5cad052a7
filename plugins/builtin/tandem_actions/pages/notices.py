"""What a page says in place of rows."""

import re
from collections.abc import Iterable

from tandem_actions.words.text import plain
from tandem_core.protocol import Node

MAX_NOTICE = 120

_NOTHING = re.compile(
    r"(?:sorry,? |there (?:are|is|were) |you have )?(?:no|0) (?:more |matching |further )?\w+"
    r"(?: (?:were |was )?(?:found|available|yet|here|match\w*|to (?:show|display))\b.*)?\W*"
    r"|nothing (?:more |else )?(?:found|here|to show|to display).*|end of (?:the )?(?:results|list)\W*"
    r"|(?:暂无|没有(?:更多|找到)|未找到|无(?:数据|结果|记录)).*"
)
_LOADING = re.compile(r"(?:(?:loading|fetching|please wait)(?: more)?(?: \w+)?|加载中|正在加载\w*)[.…\s]*")
_FAILURE = re.compile(
    r"\b(?:error|fail\w*|wrong|unable|could ?n[o']t|cannot|denied|timed out|try again)\b|失败|错误|出错|异常"
)


def says_it_is_loading(notice: str) -> bool:
    return re.match(r"(?:loading|fetching|processing|please wait)\b|加载中|正在加载", plain(notice)) is not None


def says_it_has_failed(notice: str) -> bool:
    return _FAILURE.search(plain(notice)) is not None


def says_there_are_none(nodes: Iterable[Node]) -> bool:
    texts = (node.name for node in nodes if node.role not in ("link", "button") and len(node.name) < MAX_NOTICE)
    return any(_NOTHING.fullmatch(plain(text)) for text in texts)


def are_placeholders(marks: tuple[str, ...]) -> bool:
    """Whether rows that show are only standing in for those to come."""
    texts = [plain(mark) for mark in marks]
    last_is_a_notice = bool(texts) and texts[-1].endswith(".") and _LOADING.fullmatch(texts[-1]) is not None
    return last_is_a_notice or all(not text or _LOADING.fullmatch(text) for text in texts)
