"""Which fields are meant for a secret."""

import re

from tandem_core.protocol import Node

_LABEL = re.compile(
    r"pass(word|phrase|code)|\b(pin|otp|totp|2fa|cvv|cvc|csc|secret|token)\b|\b(api|access|private|licen[cs]e) ?key"
    r"|(card|account) (number|no)\b|(security|verification|one.time|auth\w*|recovery|backup|sms) code"
    r"|密码|口令|验证码|校验码|安全码|动态码|卡号|密钥|令牌",
    re.IGNORECASE,
)


def is_for_a_secret(field: Node) -> bool:
    """By what the field declares, or else by its label."""
    if "password" in field.states or "sensitive" in field.states:
        return True
    return any(_LABEL.search(label) for label in (field.name, *field.aliases))
