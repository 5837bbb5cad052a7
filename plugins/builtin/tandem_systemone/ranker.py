"""The ranker for any /v1/systemone server."""

from collections.abc import Iterator, Sequence
from typing import Any

from tandem_core.context import Context
from tandem_core.stages import RankRequest
from tandem_http.service import Fault, Service, ServiceError, dig, reason_in
from tandem_http.transport import Transport
from tandem_systemone.choice import MAX_QUESTION, NONE, Answer, ChoiceRanker, Question, is_probability
from tandem_systemone.options import ChoiceOptions

__all__ = ["SystemOneRanker"]

ENDPOINT = "/v1/systemone"
MAX_QUESTIONS = 16
ANY_SERVER = Service("The System One server", "ranker")


def _state(request: RankRequest) -> dict[str, Any]:
    """Short on purpose: these models lose accuracy on long states, and do best with the elements in the options."""
    view = request.observation.view if request.observation else None
    state = {
        "goal": request.goal[:1500],
        "step": request.subgoal[:500],
        "target": request.phrase and request.phrase.words[:300],
        "window": view and view.title[:150],
        "recent_actions": [f"{operation} {label[:80]}".strip() for operation, label in request.history[-10:]],
    }
    return {key: value for key, value in state.items() if value}


def _batches(questions: Sequence[Question]) -> Iterator[list[Question]]:
    batch: list[Question] = []
    size = 0
    for question in questions:
        length = sum(map(len, question.options.values()))
        if len(batch) == MAX_QUESTIONS or size + length > 2 * MAX_QUESTION:
            yield batch
            batch = []
            size = 0
        batch.append(question)
        size += length
    yield batch


def _criteria(question: Question) -> dict[str, str]:
    # The names reach the model, so they say nothing.
    return {f"c{number}": text for number, text in enumerate(question.options.values(), 1)} | {"none": NONE}


class SystemOneRanker(ChoiceRanker):
    """A vendor passes its own `service`, with its address and its key's variable."""

    def __init__(self, options: ChoiceOptions, context: Context, service: Service = ANY_SERVER) -> None:
        super().__init__(options, context)
        self._transport = Transport(service, options, context, ENDPOINT)

    def ask(self, request: RankRequest, questions: Sequence[Question]) -> list[Answer]:
        state = self.context.secrets.mask_data(_state(request))
        answers = []
        for batch in _batches(questions):
            asked = {
                q.name: {"type": "choice", "instructions": q.instructions, "criteria": _criteria(q)} for q in batch
            }
            try:
                reply = self._transport.post({"model": self.options.model, "state": state, "questions": asked})
            except ServiceError as error:
                most = max(len(question.options) + 1 for question in batch)
                if error.fault.kind == "request":
                    error.args = (f"{error} Check ranker.model, and ranker.max_options: {most} options were sent.",)
                raise
            answers += [self._read(question, reply) for question in batch]
            self.context.emit("ranker_call", model=dig(reply, "model"), questions=len(batch), usage=dig(reply, "usage"))
        return answers

    def close(self) -> None:
        self._transport.close()

    def _read(self, question: Question, reply: Any) -> Answer:
        offered = list(_criteria(question))
        choice, given = (dig(reply, "answers", question.name, key) for key in ("choice", "probabilities"))
        if choice is None or not isinstance(given, dict):
            problem = f"the reply has no choice with probabilities for {question.name!r}: {reason_in(reply)}"
        elif strays := [name for name in (choice, *given) if name not in offered]:
            problem = f"the answer names {strays[0]!r}, which was not offered"
        elif not all(map(is_probability, given.values())):
            problem = "the answer's probabilities are not numbers from 0 to 1"
        elif given.get(choice, -1) < max(given.values(), default=0):
            problem = f"the answer chooses {choice!r}, which its probabilities do not put first"
        else:
            *ours, none = (float(given.get(name, 0)) for name in offered)
            return Answer(dict(zip(question.options, ours, strict=True)), none)
        raise self._transport.error(Fault("fatal", problem), "Check that ranker.base_url is a System One server.")
