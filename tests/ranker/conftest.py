import pytest

from tandem_core.decision import Candidate
from tandem_core.plan import Phrase
from tandem_core.protocol import Bounds, Node
from tandem_core.stages import RankRequest
from tandem_ranker.plugin import LocalOptions
from tandem_ranker.ranker import LocalRanker

OPERATIONS = {"textbox": "type", "checkbox": "check", "text": "read"}
ROLES = ("textbox:", "checkbox:", "text:", "link:")


@pytest.fixture(scope="session")
def ranker():
    return LocalRanker(LocalOptions())


@pytest.fixture(scope="session")
def offer():
    """offer("Save", "textbox:Email") -> candidates. A label without a role is a button's."""

    def candidates(*labels):
        for number, label in enumerate(labels):
            role, name = label.split(":", 1) if label.startswith(ROLES) else ("button", label)
            yield Candidate(OPERATIONS.get(role, "click"), Node(str(number), role, name, Bounds(0, 0, 9, 9)))

    return lambda *labels: list(candidates(*labels))


@pytest.fixture(scope="session")
def choose(ranker, offer):
    """choose(words, *labels) -> the label that the ranker acts on, or None."""

    def chosen(words, *labels):
        candidates = offer(*labels)
        winner = ranker.rank(RankRequest("", candidates, f"click {words}", Phrase.literal(words))).winner
        return next((label for label, c in zip(labels, candidates, strict=True) if c.id == winner), None)

    return chosen
