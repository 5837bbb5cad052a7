"""Where MiniMax's chat completions differ from the rest."""

import re
from typing import Any

from tandem_core.context import Context
from tandem_http.service import Fault, Kind, Service, dig, reason_in
from tandem_llm.clients.chat import ChatModel, Dialect, judge_chat
from tandem_llm.clients.options import RegionalOptions

KINDS: dict[str, Kind] = {
    **dict.fromkeys(("1000", "1001", "1024", "1033", "2064", "2066"), "busy"),
    **dict.fromkeys(("1002", "1039"), "rate"),
    **dict.fromkeys(("1004", "2049"), "key"),
    **dict.fromkeys(("1008", "1026", "1027", "2056"), "fatal"),  # The balance, content and the five-hour quota.
    "2013": "request",
}


def judge(status: int, body: Any) -> Fault | None:
    """MiniMax's own code decides. It comes in `base_resp`, even with HTTP 200, or at the end of the message."""
    code = str(dig(body, "base_resp", "status_code") or 0)
    if code != "0":
        return Fault(KINDS.get(code, "fatal"), f"{dig(body, 'base_resp', 'status_msg') or 'error'} ({code})")
    fault = judge_chat(status, body)
    if fault is None:
        return None
    found = re.search(r"\((\d{4})\)\s*$", reason_in(body))
    if found:
        return Fault(KINDS.get(found[1], fault.kind), fault.reason)
    return fault


MINIMAX = Dialect(
    Service(
        "MiniMax",
        "model",
        urls=("https://api.minimax.io/v1", "https://api.minimax.cn/v1", "https://api.minimaxi.com/v1"),
        key_env="MINIMAX_API_KEY",
        needs_key="always",
        judge=judge,
        key_advice="Check model.region too: it is global or china.",
    ),
    efforts={"off": "low"},  # Thinking cannot be turned off.
    without=frozenset({"max_tokens", "response_format"}),
)


def build(options: RegionalOptions, context: Context) -> ChatModel:
    return ChatModel(options, context, MINIMAX)
