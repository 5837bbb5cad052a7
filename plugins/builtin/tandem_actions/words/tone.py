"""Whether an app's message is worded as a complaint or as a success."""

import re

from tandem_actions.words.text import plain

_COMPLAINT = re.compile(
    r"\b(no|not|never|cannot|can't|\w+n't|unable|error|fail\w*|wrong|invalid|incorrect|required|must|already|taken"
    r"|exists|denied|declined|rejected|refused|forbidden|expired|locked|missing|too|unavailable|conflict|sorry"
    r"|insufficient|please|try again|problem|oops)\b|[不未无没错]|失败|必填|必须|已存在|已被|请|拒绝|过期"
)
_SUCCESS = re.compile(r"\b(saved|sent|created|updated|deleted|added|done|success\w*|thank\w*)\b|成功|^已")


def has_a_complaint(text: str) -> bool:
    return _COMPLAINT.search(plain(text)) is not None


def reports_success(text: str) -> bool:
    return _SUCCESS.search(plain(text)) is not None


def reports_deletion(text: str) -> bool:
    """Many apps say this in red, although nothing went wrong."""
    return re.search(r"\b(deleted|removed)\b|已删除|删除成功", plain(text)) is not None and not has_a_complaint(text)
