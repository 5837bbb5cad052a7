"""The ranker `llm`: the slow model picks. It is the baseline that a fast model has to beat."""

from tandem_core.context import Context
from tandem_core.decision import Ranking
from tandem_core.stages import RankRequest
from tandem_llm import prompts
from tandem_llm.asking import Asker
from tandem_llm.fencing import clip, fence
from tandem_llm.options import AskOptions
from tandem_llm.replies import BadReply, Reply

GOAL_CHARS = 2000


class LLMRanker:
    def __init__(self, options: AskOptions, context: Context) -> None:
        self._asker = Asker(options, context)

    def rank(self, request: RankRequest) -> Ranking:
        candidates = request.candidates
        if not candidates:
            return Ranking.from_scores((), ())
        numbers = [str(number) for number in range(1, len(candidates) + 1)]

        def read(reply: Reply) -> Ranking:
            choice = str(reply["choice"]).strip().lower()
            if choice != "none" and choice not in numbers:
                raise BadReply(f'"choice" must be null or a number from 1 to {len(candidates)}.')
            scores = [float(number == choice) for number in numbers]
            return Ranking.from_scores(candidates, scores, "none of these fits" if choice == "none" else "")

        offered = (f"{n}. {c.operation} {' '.join(c.describe().split())}" for n, c in enumerate(candidates, 1))
        parts = {
            "done so far": "\n".join(f"{operation} {label}" for operation, label in request.history),
            "step": request.subgoal,
            "actions": "\n".join(offered),
        }
        task = f"<task>\n{clip(request.goal, GOAL_CHARS)}\n</task>"
        question = "\n".join([task, *(fence(name, text) for name, text in parts.items() if text)])
        return self._asker.ask("rank", prompts.RANK, question, ("choice",), read, request.observation)
