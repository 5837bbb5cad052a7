"""Where Kimi's chat completions differ from the rest."""

from typing import Any

from tandem_core.context import Context
from tandem_http.service import Fault, Kind, Service, dig, reason_in
from tandem_llm.clients.chat import ChatModel, Dialect, judge_chat
from tandem_llm.clients.options import RegionalOptions

# The first three all arrive as 429, and only the type says whether waiting helps.
KINDS: dict[str, Kind] = {
    "engine_overloaded_error": "busy",
    "rate_limit_reached_error": "rate",
    "exceeded_current_quota_error": "fatal",
    "content_filter": "fatal",
}


def judge(status: int, body: Any) -> Fault | None:
    name = str(dig(body, "error", "type"))
    if name in KINDS:
        return Fault(KINDS[name], f"{reason_in(body)} ({name})")
    if status == 403:  # It is about permission or the balance, so the key is not to blame.
        return Fault("fatal", reason_in(body))
    return judge_chat(status, body)


KIMI = Dialect(
    Service(
        "Kimi",
        "model",
        urls=("https://api.moonshot.ai/v1", "https://api.moonshot.cn/v1"),
        key_env="MOONSHOT_API_KEY",
        needs_key="always",
        judge=judge,
        key_advice="Each region has its own keys: model.region is global or china.",
    ),
    # Kimi knows low, high and max. It ignores any other value, and then thinks for as long as it can.
    efforts={"off": "low", "medium": "high", "xhigh": "max"},
)


def build(options: RegionalOptions, context: Context) -> ChatModel:
    return ChatModel(options, context, KIMI)
