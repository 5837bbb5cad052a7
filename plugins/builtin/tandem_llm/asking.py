"""One question to the slow model, asked again with the reason while its reply cannot be used."""

from collections.abc import Callable, Collection
from typing import TypeVar

from tandem_core.context import Context
from tandem_core.errors import BackendError
from tandem_core.protocol import Observation
from tandem_core.stages import ChatMessage, ModelRequest
from tandem_llm.fencing import clip
from tandem_llm.options import AskOptions
from tandem_llm.replies import BadReply, Reply, read_reply

T = TypeVar("T")
MAX_LOOKS = 2
ECHO_CHARS = 1500


class Asker:
    def __init__(self, options: AskOptions, context: Context) -> None:
        self._attempts = options.reply_attempts
        self._context = context
        self._model = context.model

    def ask(
        self,
        purpose: str,
        system: str,
        question: str | Callable[[str], str],
        keys: Collection[str],
        interpret: Callable[[Reply], T],
        observation: Observation | None = None,
    ) -> T:
        """A `question` that is a function gets the words that the model wants to see more of, at first none."""
        frame = self._context.screenshot(observation) if observation and self._model.takes_images else None
        text = question if isinstance(question, str) else question("")
        correction: tuple[ChatMessage, ...] = ()
        failures = looks = 0
        while True:
            messages = ChatMessage("system", system), ChatMessage("user", text, (frame,) if frame else ()), *correction
            answer = self._model.complete(ModelRequest(purpose, messages, json=True)).text
            try:
                reply = read_reply(answer, keys)
                if isinstance(question, str) or not reply.get("look"):
                    return interpret(reply)
                wider = question(str(reply["look"]))
                if looks == MAX_LOOKS or wider == text:
                    raise BadReply('There is no more to show, so answer without "look".')
                text = wider
                correction = ()
                looks = looks + 1
            except BadReply as problem:
                if (failures := failures + 1) == self._attempts:
                    raise BackendError(
                        f"The slow model gave no usable reply to `{purpose}` in {failures} attempts. "
                        f"The last one: {problem} See llm_calls.jsonl, or try a stronger model."
                    ) from problem
                self._context.emit("retry", service="The slow model", reason=str(problem), wait_seconds=0)
                again = f"That reply cannot be used, and nothing was done. {problem} Send the whole JSON object again."
                correction = ChatMessage("assistant", clip(answer, ECHO_CHARS) or "(empty)"), ChatMessage("user", again)
