"""Which fields are meant for a secret."""

import re

from tandem_actions.screen import roles
from tandem_actions.screen.layout import same_line
from tandem_core.protocol import Node
from tandem_core.screen import Screen

__all__ = ["is_for_a_secret"]

MIN_BOXES = 4
MAX_BOX_SHAPE = 2.5
"""A box for one character is at most so many times as wide as it is high."""

_KEY = r"\b(api|access|private|secret|licen[cs]e|product|ssh|recovery) ?key|\b(seed|recovery) phrase|密钥|私钥"
_LABEL = re.compile(
    rf"{_KEY}|pass(word|phrase|code|wd)|\b(pin|otp|totp|2fa|mfa|cvv|cvc|csc|secret|token|pwd|ssn|iban)\b"
    r"|(card|account|social security) (number|no)\b|^(enter )?(the |your )?code\W*$"
    r"|(security|verification|confirmation|one.time|auth\w*|recovery|backup|sms|access|digit|factor) code"
    r"|密码|口令|验证码|校验码|安全码|动态码|卡号|令牌",
    re.IGNORECASE,
)
_PUBLIC = re.compile(
    r"^(your )?message|\b(hint|reminder|question|comment|search|public|name|description|notes?|length|feedback)\b"
    r"|提示|问题|评论|留言|搜索|名称|备注",
    re.IGNORECASE,
)
_IDENTITY = re.compile(
    r"user|e-?mail|log.?in|account|phone|mobile|\bid\b|用户|[账帐][号户]|邮箱|手机|工号|学号", re.IGNORECASE
)
_SIGN_IN = re.compile(r"(log|sign).?(in|on)\b|登\s?[录入陆]", re.IGNORECASE)
_NEXT = re.compile(r"(next|continue|下一步|继续)\W*$", re.IGNORECASE)
_PASSWORD_NAME = re.compile(
    r"pass|pwd|token|secret|key|(?<![a-z])(pw|pin|otp|code|cv[cv]|card)(?![a-z])", re.IGNORECASE
)


def is_for_a_secret(field: Node) -> bool:
    """By what the field declares, or else by its label."""
    if "password" in field.states or "sensitive" in field.states:
        return True
    if field.role == "searchbox" or _PUBLIC.search(field.name):
        return False
    labels = (field.name, *field.aliases)
    if "multiline" in field.states:
        return any(re.search(rf"{_KEY}|\b(secret|token)\b", label, re.IGNORECASE) for label in labels)
    return any(_LABEL.search(label) for label in labels)


def may_take(field: Node, name: str, screen: Screen) -> bool:
    """Whether the field is meant for the secret of this name. A user name or an IBAN may be a secret too."""
    if is_for_a_secret(field) or _is_code_box(field, screen):
        return True
    if _PASSWORD_NAME.search(name) or "multiline" in field.states or field.role == "searchbox":
        return False
    return _is_labelled(field, name) or _identifies_the_user(field, screen)


def _is_labelled(field: Node, name: str) -> bool:
    """As `Tax ID` is for the secret ACME_TAX_ID, by the last word of its name that is not too short to tell."""
    words = [word for word in re.findall(r"[^\W_]+", name.lower()) if len(word) > 2 or not word.isascii()]
    labels = (label.lower().replace("-", "") for label in (field.name, *field.aliases))
    return bool(words) and any(re.search(rf"(?<![a-z]){re.escape(words[-1])}", label) for label in labels)


def _identifies_the_user(field: Node, screen: Screen) -> bool:
    """The user name of a sign-in form, which may ask for the password only on its next page."""
    if field.kind not in ("email", "tel") and not any(map(_IDENTITY.search, (field.name, *field.aliases))):
        return False
    form = next((node for node in screen.ancestors(field) if node.role in ("form", *roles.POPUPS)), None)
    around = screen.descendants(form) if form else screen.nodes
    buttons = [node.name for node in around if node.role == "button"]
    if any("password" in node.states for node in around) or any(map(_SIGN_IN.match, buttons)):
        return True
    return any(map(_NEXT.match, buttons)) and sum("editable" in node.states for node in around) == 1


def _is_code_box(field: Node, screen: Screen) -> bool:
    """One of a row of small boxes, each for one character of a code."""

    def is_box(node: Node) -> bool:
        is_small = node.bounds.width <= MAX_BOX_SHAPE * node.bounds.height
        return node.role in ("textbox", "spinbutton") and "multiline" not in node.states and is_small

    boxes = [node for node in screen.nodes if is_box(node) and same_line(node.bounds, field.bounds)]
    return is_box(field) and len(boxes) >= MIN_BOXES
