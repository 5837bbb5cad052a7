"""The requirements extractor `llm`: a call of its own, which sees the instruction and no screen."""

from tandem_core.context import Context
from tandem_core.task import Requirement, Task
from tandem_llm import prompts
from tandem_llm.asking import Asker
from tandem_llm.briefing import task_part
from tandem_llm.given import given_steps
from tandem_llm.options import AskOptions
from tandem_llm.plans import read_requirements
from tandem_llm.replies import BadReply, Reply


class LLMRequirements:
    def __init__(self, options: AskOptions, context: Context) -> None:
        self._context = context
        self._asker = Asker(options, context)

    def extract(self, request: Task) -> tuple[Requirement, ...]:
        if given_steps(request, self._context):
            return ()  # Steps state their own, as `expect`.
        return self._asker.ask("requirements", prompts.REQUIREMENTS, task_part(request), ("requirements",), _read)


def _read(reply: Reply) -> tuple[Requirement, ...]:
    if not (requirements := read_requirements(reply)):
        raise BadReply('"requirements" is empty.')
    return requirements
