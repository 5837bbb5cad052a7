"""`read the address of Manual as link` and `read page url as here`"""

from collections.abc import Iterable

from attrs import evolve, field, frozen

from tandem_actions.screen import roles
from tandem_actions.verifier.verdicts import QUOTED_CHARACTERS, STILL_WORKING, is_busy
from tandem_core.decision import Verdict
from tandem_core.plan import Phrase, Step
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.stages import CandidateRequest
from tandem_core.traits import OBSERVES, Targeting
from tandem_core.verbs import Match, StepRequest, Verb
from tandem_verbs.expect_value import PagePart
from tandem_verbs.read import as_plain_read
from tandem_verbs.wording import write_name


def _has_read(step: Step, value: str) -> Verdict:
    return Verdict("achieved", f'it is "{value[:QUOTED_CHARACTERS]}"', outputs={step.name or "": value})


@frozen
class Wording:
    words: Phrase | None = field(default=None, eq=False)
    """All that stands between `read` and `as`."""
    part: PagePart = PagePart.URL
    """What is read where the step has no target."""


class ReadAddress(Verb[Wording]):
    name = "read_address"
    english = ("<read> (words: [the] ([link] address|url|link) of {target}) <as> {name:name}",)
    chinese = ("<read> (words: {target} 的 (链接地址|链接|网址)) <as> {name:name}",)
    examples = ("read the address of Manual as link",)
    prompt = "read the address of T as name (a link's)"
    payload = Wording
    traits = OBSERVES
    targeting = Targeting(prefers=(lambda node: bool(node.url), roles.anything))

    def build(self, step: Step, match: Match) -> Step:
        return evolve(step, payload=Wording(match.phrase("words")))

    def restate(self, step: Step, screen: Screen) -> Step:
        return as_plain_read(step, self.payload_of(step).words, screen)

    def candidates(self, request: CandidateRequest) -> Iterable[Node]:
        screen = request.situation.screen
        return (node for node in screen.nodes if _address_of(node, screen))

    def verify(self, request: StepRequest) -> Verdict:
        assert request.target
        if is_busy(request.situation):
            return STILL_WORKING
        address = _address_of(request.target, request.screen)
        if not address or address.startswith("javascript:") or address == request.screen.view.page + "#":
            return Verdict("pending", "it runs a script and has no address. Click it, and then: read page url")
        return _has_read(request.step, address)

    def render(self, step: Step, target: str, destination: str) -> str:
        return f"read the address of {target} as {write_name(step.name)}"


def _address_of(node: Node, screen: Screen) -> str:
    """Its own, or that of the link that it stands in."""
    return node.url or next((outer.url for outer in screen.ancestors(node) if outer.role == "link"), "")


class ReadPagePart(Verb[Wording]):
    name = "read_page_part"
    english = ("<read> (words: [the] page ((title: title)|url|address)) <as> {name:name}",)
    chinese = ("<read> (words: [当前] 页面 [的] ((title: 标题)|网址|地址)) <as> {name:name}",)
    examples = ("read page url as here", "read page title as title")
    prompt = "read page url as name"
    payload = Wording
    traits = OBSERVES

    def build(self, step: Step, match: Match) -> Step:
        part = PagePart.TITLE if "title" in match else PagePart.URL
        return evolve(step, payload=Wording(match.phrase("words"), part))

    def restate(self, step: Step, screen: Screen) -> Step:
        return as_plain_read(step, self.payload_of(step).words, screen)

    def verify(self, request: StepRequest) -> Verdict:
        if is_busy(request.situation):
            return STILL_WORKING
        part = self.payload_of(request.step).part
        value = part.of(request.screen.view)
        return _has_read(request.step, value) if value else Verdict("pending", f"the screen has no {part.value}")

    def render(self, step: Step, target: str, destination: str) -> str:
        return f"read page {self.payload_of(step).part.value} as {write_name(step.name)}"
