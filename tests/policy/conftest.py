import pytest
from attrs import evolve

from tandem_browser.executor import BrowserExecutor
from tandem_browser.options import BrowserOptions
from tandem_core.context import Context
from tandem_core.decision import Attempt, Candidate
from tandem_core.plan import PLACEHOLDER, Step
from tandem_core.protocol import Bounds, Budget, CliAction, GuiAction, Node, Observation, View
from tandem_core.screen import Screen
from tandem_core.stages import ActionRequest, Situation
from tandem_core.task import Start, Task
from tandem_desktop.executor import DesktopExecutor
from tandem_policy import network
from tandem_policy.guard import Policy
from tandem_policy.options import PolicyOptions

HOME = "https://shop.test/cart"
BROWSER = BrowserExecutor(BrowserOptions(), Context()).capabilities


class Bench:
    """Puts actions to a policy. Calling it gives `allowed`, `asks` (and nobody says yes) or `refused`."""

    def __init__(self, context):
        self.context, self.questions, self.answer, self.history = context, [], False, []
        context.approver = lambda question: self.questions.append(question) or self.answer
        context.capabilities = BROWSER
        self.configure()
        self.begin("Do it", Start(HOME))

    def configure(self, session=None, **options):
        self.context.session = evolve(self.context.session, **session or {})
        self.policy = Policy(PolicyOptions(**options), self.context)

    def begin(self, instruction, start=None, **task):
        self.task = Task(instruction, start=start or Start(), secrets=("PW",), **task)

    @staticmethod
    def node(role="textbox", name="Field", id="n", **rest):
        return Node(id, role, name, Bounds(0, 0, 9, 9), **rest)

    def __call__(self, kind, text=None, on=None, by="model", paths=(), nodes=(), url=HOME, **view):
        secrets = tuple(PLACEHOLDER.findall(text or ""))
        if kind in ("run", "probe"):
            action = CliAction(text, secrets=secrets) if kind == "run" else CliAction("", probe=text)
        elif kind == "press":
            action = GuiAction(kind, keys=tuple(text.split("+")))
        else:
            action = GuiAction(kind, text=text, paths=tuple(map(str, paths)), secrets=secrets)
        nodes = (*nodes, on) if on and on not in nodes else tuple(nodes)
        screen = Screen(View(nodes, url=url, **view), nodes, nodes)
        self.context.capabilities = DesktopExecutor.capabilities if screen.view.surface == "desktop" else BROWSER
        observation = Observation("t", 1, Budget(9, 9), screen.view)
        attempt = Attempt(1, Step(kind, kind, author=by), (Candidate(kind, on),) if on else (), action)
        asked = len(self.questions)
        self.refusal = self.policy.check(
            ActionRequest(Situation(self.task, observation, screen, self.history), attempt)
        )
        return "asks" if len(self.questions) > asked else "refused" if self.refusal else "allowed"


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """Stands in for DNS, so that no test looks a name up."""
    known = {}
    monkeypatch.setattr(network, "resolve", lambda host: known.get(host, []))
    return known


@pytest.fixture
def act(context, tmp_path, monkeypatch):
    for name in ("work/report.pdf", "work/.env", "work/notes", "home/.ssh/id", "home/Documents/cv.pdf"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("data")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    context.workspace.directory = tmp_path / "work"
    return Bench(context)
