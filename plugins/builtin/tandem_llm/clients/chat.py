"""The chat completions client. A vendor is a `Dialect` of it."""

import base64
import mimetypes
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrs import evolve, field, frozen

from tandem_core.context import Context
from tandem_core.protocol import FileRef
from tandem_core.stages import ChatMessage, ModelReply, ModelRequest
from tandem_http.service import Fault, Service, ServiceError, dig, judge_status, reason_in
from tandem_http.transport import Transport
from tandem_llm.clients.options import ChatOptions, RegionalOptions

__all__ = ["ChatModel", "Dialect", "judge_chat"]

RETRIES = 2  # For a reply that is empty or cut off.

# The parts of a request that it can do without, and the words in which servers turn each down.
OPTIONAL = {
    "response_format": r"response.?format|json.?(object|mode|schema)|grammar",
    "reasoning_effort": r"reasoning|thinking",
    "temperature": r"temperature",
    "images": r"image|\bvision|multi.?modal|mmproj|content.{0,30}\bstring",
    "max_tokens": r"max_tokens|maximum context length",
    "max_completion_tokens": r"max_completion_tokens|maximum context length",
    "system": r"system (role|message|prompt|instruction)|role.{0,30}system|roles must alternate|developer instruction",
}


def judge_chat(status: int, body: Any) -> Fault | None:
    """Gateways put a provider's error into a 200, and local servers call an image that they cannot take a 500."""
    if status == 200 and dig(body, "error") and not dig(body, "choices"):
        code = dig(body, "error", "code")
        status = code if isinstance(code, int) and 400 <= code < 600 else 402
    if "insufficient_quota" in (dig(body, "error", "code"), dig(body, "error", "type")):
        return Fault("fatal", reason_in(body))
    fault = judge_status(status, body)
    if fault and status in (404, 500) and re.search(r"image input|images? .{0,20}support|multi.?modal", fault.reason):
        return Fault("request", fault.reason)
    return fault


@frozen
class Dialect:
    """How one vendor's chat completions differ from the rest."""

    service: Service
    efforts: Mapping[str, str] = field(factory=dict, hash=False)
    """The efforts that the server calls something else."""
    without: frozenset[str] = frozenset({"max_tokens"})
    """The optional parts that are never sent. Of the two names of the token cap, the first that is left is used."""
    guess: bool = False
    """The server is unknown, so a rejection that names nothing may be about any optional part."""


def _image(file: FileRef) -> dict[str, Any]:
    data = base64.b64encode(Path(file.path).read_bytes()).decode()
    kind = mimetypes.guess_type(file.path)[0] or "image/png"
    return {"type": "image_url", "image_url": {"url": f"data:{kind};base64,{data}"}}


def _messages(messages: tuple[ChatMessage, ...], without: frozenset[str]) -> list[dict[str, Any]]:
    if "system" in without and len(messages) > 1 and messages[0].role == "system":
        messages = (evolve(messages[1], text=f"{messages[0].text}\n\n{messages[1].text}"), *messages[2:])
    return [
        # The text goes first, so that a vendor's prefix cache reaches as far as it can.
        {"role": m.role, "content": [{"type": "text", "text": m.text}, *map(_image, m.images)]}
        if m.images and "images" not in without
        else {"role": m.role, "content": m.text}
        for m in messages
    ]


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(_text(dig(part, "text")) for part in content if dig(part, "type") == "text")
    return content if isinstance(content, str) else ""


def _usage(usage: Any) -> dict[str, int]:
    counts = {
        "input_tokens": dig(usage, "prompt_tokens"),
        "output_tokens": dig(usage, "completion_tokens"),
        "cached_tokens": dig(usage, "prompt_tokens_details", "cached_tokens") or dig(usage, "cached_tokens"),
    }
    return {name: count for name, count in counts.items() if type(count) is int and count > 0}


class ChatModel:
    """The `model` for a dialect. Further keyword arguments, such as `temperature`, go into every request.

    It learns which optional parts its server turns down, and leaves those out of later requests.
    """

    def __init__(self, options: ChatOptions, context: Context, dialect: Dialect, **parameters: Any) -> None:
        if isinstance(options, RegionalOptions) and not options.base_url:
            options = evolve(options, base_url=dialect.service.urls[options.region == "china"])
        self._options = options
        self._context = context
        self._dialect = dialect
        effort = dialect.efforts.get(options.reasoning_effort, options.reasoning_effort)
        self._parameters = {"model": options.model or None, "reasoning_effort": effort, **parameters}
        self._without = dialect.without | (set() if options.images else {"images"})
        self._transport = Transport(dialect.service, options, context, "/chat/completions")
        self.takes_images = options.images

    def complete(self, request: ModelRequest) -> ModelReply:
        cap = self._options.max_tokens
        retries = 0
        tokens: Counter[str] = Counter()
        while True:
            body = self._send(request, cap)
            tokens.update(_usage(dig(body, "usage")))
            message = dig(body, "choices", 0, "message")
            finish = dig(body, "choices", 0, "finish_reason")
            text = _text(dig(message, "content"))
            if not isinstance(dig(body, "choices"), list):
                raise self._fail(f"the reply is not a chat completion: {reason_in(body)}", "Check model.base_url.")
            if finish == "content_filter" or dig(message, "refusal"):
                raise self._fail(f"the model declined to answer: {dig(message, 'refusal') or finish}")
            if text.strip() and finish not in ("length", "error"):
                return ModelReply(text, finish_reason=str(finish or "stop"), **tokens)
            if finish == "length":
                reason = f"the reply was cut off at {cap} tokens (finish_reason=length)"
                advice = "Raise model.max_tokens, lower model.reasoning_effort or give the server a longer context."
                cap *= 2
            else:
                reason = "the reply was empty"
                advice = "Try another model."
                request = evolve(request, json=False)  # JSON mode makes some servers write only white space.
            retries += 1
            if retries > RETRIES:
                raise self._fail(reason, advice)
            self._retrying(reason)

    def close(self) -> None:
        self._transport.close()

    def _send(self, request: ModelRequest, cap: int) -> Any:
        without = self._without
        while True:
            body = self._body(request, cap, without)
            try:
                reply = self._transport.post(body)
            except ServiceError as error:
                part = self._blame(error, body)
                if not part:
                    raise
                without |= {part}
                self._retrying(f"trying without {part}: {error.fault.reason}")
            else:
                self._without = without
                self.takes_images = "images" not in without
                return reply

    def _body(self, request: ModelRequest, cap: int, without: frozenset[str]) -> dict[str, Any]:
        body = {
            **self._parameters,
            "max_completion_tokens" if "max_tokens" in without else "max_tokens": cap,
            "response_format": {"type": "json_object"} if request.json else None,
            "messages": _messages(request.messages, without),
        }
        return {key: value for key, value in body.items() if value is not None and key not in without}

    def _blame(self, error: ServiceError, body: dict[str, Any]) -> str | None:
        """The optional part of `body` to try without."""
        messages = body["messages"]
        sent = set(body)
        if any(isinstance(message["content"], list) for message in messages):
            sent.add("images")
        if len(messages) > 1 and messages[0]["role"] == "system":
            sent.add("system")
        suspects: list[str] = []
        if error.fault.kind == "request":
            suspects += [part for part, words in OPTIONAL.items() if re.search(words, error.fault.reason, re.I)]
            if error.status == 413:
                suspects.append("images")
            if self._dialect.guess:
                suspects += ["response_format", "reasoning_effort", "images"]
        elif error.status == 500 and self._dialect.guess:
            suspects.append("images")
        return next((part for part in suspects if part in sent), None)

    def _retrying(self, reason: str) -> None:
        self._context.emit("retry", service=self._dialect.service.name, reason=reason, wait_seconds=0)

    def _fail(self, reason: str, advice: str = "") -> ServiceError:
        return self._transport.error(Fault("fatal", reason), advice)
