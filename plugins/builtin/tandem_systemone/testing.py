"""What tests of a System One client need: requests to rank, and a stand-in's answers."""

from collections.abc import Callable
from typing import Any

from tandem_core.decision import Candidate
from tandem_core.plan import Phrase
from tandem_core.protocol import Bounds, Node
from tandem_core.stages import RankRequest
from tandem_http.server import Reply, Request

__all__ = ["buttons", "clicking", "favouring", "system_one"]


def buttons(*names: str, operation: str = "click") -> list[Candidate]:
    """One under the other, with the ids n0, n1 and so on."""
    return [
        Candidate(operation, Node(f"n{i}", "button", name, Bounds(0, 20 * i, 80, 20))) for i, name in enumerate(names)
    ]


def clicking(words: str, candidates: list[Candidate]) -> RankRequest:
    """The request for the step `click WORDS`."""
    return RankRequest("Finish the form", candidates, f"click {words}", Phrase.literal(words), [("type", "Name")])


def favouring(text: str, options: list[str]) -> list[float]:
    """Probabilities with 0.9 on the first option that contains `text`, or else on the last, which is "none"."""
    best = next((index for index, option in enumerate(options) if text in option), len(options) - 1)
    return [0.9 if index == best else round(0.1 / (len(options) - 1), 4) for index in range(len(options))]


def system_one(text: str, limit: int = 26, status: int = 422) -> Callable[[Request], Any]:
    """A server that favours `text`, and rejects with `status` whatever not all System One servers take."""

    def answer(request: Request) -> Any:
        if (request.method, request.path) != ("POST", "/v1/systemone"):
            return Reply({"detail": "Not Found"}, 404)
        answers = {}
        for name, question in request.body["questions"].items():
            criteria = question["criteria"]
            texts = [request.body["model"], question["instructions"], *criteria.values()]
            if not 2 <= len(criteria) <= limit or not all(isinstance(each, str) and each for each in texts):
                return Reply({"detail": [{"loc": ["body", name], "msg": f"2 to {limit} strings", "type": "x"}]}, status)
            shares = dict(zip(criteria, favouring(text, list(criteria.values())), strict=True))
            choice = max(shares, key=lambda key: shares[key])
            answers[name] = {"type": "choice", "choice": choice, "confidence": 0.8, "probabilities": shares}
        return {"model": request.body["model"], "answers": answers, "usage": {"input_tokens": 90, "output_tokens": 0}}

    return answer
