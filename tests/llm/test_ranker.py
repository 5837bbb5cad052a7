import pytest

from tandem_core.context import Context
from tandem_core.decision import Candidate
from tandem_core.errors import BackendError, UsageError
from tandem_core.protocol import Bounds, Node
from tandem_core.stages import RankRequest
from tandem_llm.options import AskOptions
from tandem_llm.ranker import LLMRanker

CANDIDATES = [Candidate("click", Node(name, "button", name, Bounds(0, 0, 9, 9))) for name in ("Discard", "Keep")]


def rank(model, candidates=CANDIDATES):
    return LLMRanker(AskOptions(), Context(slow_model=model)).rank(RankRequest("Save it", candidates, "click Save"))


@pytest.mark.parametrize(("choice", "winner"), [(2, "click:Keep"), ("1", "click:Discard"), (None, None)])
def test_the_model_picks_by_number_or_abstains(scripted, choice, winner):
    model = scripted({"choice": choice})
    assert rank(model).winner == winner
    assert '2. click button "Keep"' in model.prompts[0]


def test_a_choice_that_was_not_offered_is_never_taken(scripted):
    with pytest.raises(BackendError, match="from 1 to 2"):
        rank(scripted({"choice": 0}, {"choice": True}, {"choice": 3}))


def test_no_candidates_need_no_call(scripted):
    assert rank(scripted(), []).winner is None


def test_it_says_when_there_is_no_slow_model():
    with pytest.raises(UsageError, match="needs a slow model"):
        rank(None)
