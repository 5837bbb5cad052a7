"""Any ranker behind /v1/systemone. Each option of a choice question becomes a candidate."""

import hmac
import math
import re
import threading
import time
from collections.abc import Mapping, Sequence
from typing import Any

from attrs import evolve

from tandem_core.decision import Candidate, Ranking
from tandem_core.errors import TandemError
from tandem_core.protocol import Bounds, Node
from tandem_core.stages import Ranker, RankRequest
from tandem_http.server import Rejected, Reply, Request
from tandem_http.service import dig
from tandem_steps.targets import phrase
from tandem_systemone.choice import OPERATION
from tandem_systemone.ranker import ENDPOINT

MAX_OPTIONS = 255
MAX_QUESTIONS = 64
MAX_TEXT = 4000
SHARPNESS = 8.0
NONE = re.compile(r"none([ _]of[ _].*)?|no[ _]match|(以上)?都不是", re.IGNORECASE)
DESCRIBED = re.compile(r'([a-z]+) "(.*?)"(?: \(((?:value "|in |\w+ed\b).*)\))?(?: \[\d+ of \d+\])?', re.DOTALL)
DETAILS = re.compile(
    r'(?:value "(.*?)"(?:, |$))?((?:(?:(?:un)?checked|selected|expanded|disabled)(?:, |$))*)(?:in )?(.*)', re.DOTALL
)
TARGETS = re.compile(r"(\w+)_target_\d+")


def _words(value: Any) -> str:
    """The text of a string, an object or an array."""
    if isinstance(value, dict | list):
        return " ".join(filter(None, map(_words, value.values() if isinstance(value, dict) else value)))[:MAX_TEXT]
    return "" if value is None else str(value)[:MAX_TEXT]


def _candidate(question: str, key: str, description: Any) -> Candidate:
    """Tandem's own descriptions are read back into a role, a name, states and a context. Others are a label."""
    text = _words(description) or key
    node = Node(f"{question}/{key}", "option", text, Bounds(0, 0, 1, 1))
    context = ""
    found = DESCRIBED.fullmatch(text)
    details = DETAILS.fullmatch(found[3] or "") if found else None
    if found and details:
        states: Any = tuple(re.findall(r"\w+", details[2]))
        node = evolve(node, role=found[1], name=found[2], value=details[1], states=states)
        context = details[3]
    operation = TARGETS.fullmatch(question)
    return Candidate(operation[1] if operation else "click", node, context)


def _none_key(criteria: Mapping[str, Any]) -> str | None:
    keys = (key for key, text in criteria.items() if NONE.fullmatch(key) or NONE.fullmatch(_words(text).strip(" .")))
    return next(keys, None) if len(criteria) > 1 else None


def _rank_request(state: Any, instructions: Any, candidates: Sequence[Candidate]) -> RankRequest:
    step, target, recent = (dig(state, key) for key in ("step", "target", "recent_actions"))
    history = [_words(action).partition(" ")[::2] for action in recent[-10:]] if isinstance(recent, list) else []
    goal = _words(dig(state, "goal")) or f"{_words(state)} {_words(instructions)}".strip()
    return RankRequest(goal, candidates, _words(step), phrase(_words(target)[:300], str) if target else None, history)


def _answer(scores: Mapping[str, float], winner: str | None, none: str | None) -> dict[str, Any]:
    """A ranker's scores have any scale, so they give only the order. The ranker's decision gives the weight."""
    low = min(scores.values())
    high = max(scores.values())
    weights = {key: math.exp(SHARPNESS * (score - high) / (high - low or 1)) for key, score in scores.items()}
    total = sum(weights.values())
    choice = none if winner is None else winner
    shares = {key: weight / total for key, weight in weights.items()} | ({} if none is None else {none: 0.0})
    if choice is None:  # It abstains and may not say so: all options come out nearly level.
        probabilities = {key: 0.9 / len(shares) + 0.1 * share for key, share in shares.items()}
    else:
        probabilities = {key: 0.4 * share for key, share in shares.items()}
        probabilities[choice] += 0.6
    best = max(probabilities, key=lambda key: probabilities[key])
    level = 1 / len(shares)
    confidence = (probabilities[best] - level) / (1 - level) if level < 1 else float(winner is not None)
    return {"type": "choice", "choice": best, "confidence": min(max(confidence, 0), 1), "probabilities": probabilities}


def _invalid(message: str, *where: str) -> Rejected:
    return Rejected(422, [{"loc": ["body", *where], "msg": message, "type": "value_error"}])


def _questions(body: Any) -> dict[str, Any]:
    if not isinstance(dig(body, "state"), str | dict | list):
        raise _invalid("must be a string, an object or an array", "state")
    questions = dig(body, "questions")
    if not isinstance(questions, dict) or not 0 < len(questions) <= MAX_QUESTIONS:
        raise _invalid(f"must be an object with 1 to {MAX_QUESTIONS} questions", "questions")
    if dig(body, "assets"):
        raise _invalid("this server takes no images", "assets")
    for name, question in questions.items():
        if dig(question, "type") != "choice":
            raise _invalid("a ranker answers only questions of the type choice", "questions", name, "type")
        criteria = dig(question, "criteria")
        if not isinstance(criteria, dict) or not 0 < len(criteria) <= MAX_OPTIONS:
            raise _invalid(f"must be an object with 1 to {MAX_OPTIONS} options", "questions", name, "criteria")
    return questions


class SystemOneService:
    def __init__(self, ranker: Ranker, name: str, key: str | None = None) -> None:
        self._ranker = ranker
        self._name = name
        self._key = key
        self._turn = threading.Lock()  # A ranker need not be thread-safe.

    def __call__(self, request: Request) -> Reply:
        given = request.headers.get("authorization", "").encode()
        if self._key and not hmac.compare_digest(given, f"Bearer {self._key}".encode()):
            raise Rejected(401, "The API key is missing or wrong.")
        route = request.method, request.path.rstrip("/")
        if route == ("GET", ""):
            return Reply({"status": "ok"})
        if route == ("GET", "/v1/models"):
            about = f"Tandem's ranker {self._name}"
            return Reply({"models": [{"name": self._name, "description": about, "release_date": "1970-01-01"}]})
        if route != ("POST", ENDPOINT):
            raise Rejected(404, f"This server offers POST {ENDPOINT} and GET /v1/models.")
        started = time.perf_counter()
        questions = _questions(request.body)
        try:
            answers = self._answers(request.body["state"], questions)
        except RecursionError:
            raise _invalid("is nested too deeply") from None
        except Exception as error:
            cause = error if isinstance(error, TandemError) else f"{type(error).__name__}: {error}"
            raise Rejected(502, f"The ranker {self._name} failed. {cause}") from error
        latency = round((time.perf_counter() - started) * 1000, 2)
        usage = {"input_tokens": 0, "output_tokens": 0}
        return Reply({"model": self._name, "answers": answers, "usage": usage, "latency_ms": latency})

    def _answers(self, state: Any, questions: Mapping[str, Any]) -> dict[str, Any]:
        nones = {name: _none_key(question["criteria"]) for name, question in questions.items()}
        pools = {
            name: {key: _candidate(name, key, text) for key, text in question["criteria"].items() if key != nones[name]}
            for name, question in questions.items()
        }
        targets = [candidate for name in pools if TARGETS.fullmatch(name) for candidate in pools[name].values()]
        answers = {}
        for name, pool in pools.items():
            options = {key: [candidate] for key, candidate in pool.items()}
            if name == OPERATION:
                # Tandem asks for the operation beside each one's targets, and an operation is as good as its best.
                verbs = {key: c.target.name.partition(":")[0].replace(" ", "_") for key, c in pool.items()}
                grouped = {key: [c for c in targets if c.operation == verb] for key, verb in verbs.items()}
                options = grouped if all(grouped.values()) else options
            ranking = self._rank(state, questions[name], [c for group in options.values() for c in group])
            finite = {key: score for key, score in ranking.scores.items() if math.isfinite(score)}
            floor = min(finite.values(), default=0.0)
            scores = {key: max(finite.get(c.id, floor) for c in group) for key, group in options.items()}
            winner = next((key for key, group in options.items() if any(c.id == ranking.winner for c in group)), None)
            answers[name] = _answer(scores, winner, nones[name])
        return answers

    def _rank(self, state: Any, question: Mapping[str, Any], candidates: Sequence[Candidate]) -> Ranking:
        request = _rank_request(state, question.get("instructions"), candidates)
        with self._turn:
            return self._ranker.rank(request)
