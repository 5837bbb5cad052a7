"""The list of the standard verbs. CONTRIBUTING.md says how to add one."""

from typing import Any

from tandem_core.verbs import Verb
from tandem_verbs.across import ReadPage
from tandem_verbs.check import Check, Uncheck
from tandem_verbs.click import Click
from tandem_verbs.compare import Compare
from tandem_verbs.double_click import DoubleClick
from tandem_verbs.download import Download
from tandem_verbs.drag import Drag
from tandem_verbs.drag_through import DragThrough
from tandem_verbs.expect_absent import ExpectAbsent
from tandem_verbs.expect_file import ExpectFile
from tandem_verbs.expect_state import ExpectState
from tandem_verbs.expect_text import ExpectText
from tandem_verbs.expect_value import ExpectValue
from tandem_verbs.history import Back, Forward, Reload
from tandem_verbs.hover import Hover
from tandem_verbs.loops.for_each import ForEach
from tandem_verbs.open import Open
from tandem_verbs.press import Press
from tandem_verbs.read import Read
from tandem_verbs.read_address import ReadAddress, ReadPagePart
from tandem_verbs.read_list import ReadList
from tandem_verbs.read_table import ReadTable
from tandem_verbs.right_click import RightClick
from tandem_verbs.run import Run
from tandem_verbs.save import Print, SaveLogin, Screenshot
from tandem_verbs.scroll import Scroll
from tandem_verbs.select import FOLLOW_UPS, Select
from tandem_verbs.tabs import CloseTab, SwitchTab
from tandem_verbs.triple_click import TripleClick
from tandem_verbs.turn_page import TurnPage
from tandem_verbs.type_text import Type
from tandem_verbs.upload import Upload
from tandem_verbs.wait import Wait
from tandem_verbs.write import Write

# The prompt lists them in this order. It makes no difference to parsing.
VERBS: tuple[type[Verb[Any]], ...] = (
    Click,
    DoubleClick,
    TripleClick,
    RightClick,
    Hover,
    Drag,
    DragThrough,
    Type,
    Select,
    *FOLLOW_UPS,
    Check,
    Uncheck,
    Press,
    Scroll,
    Open,
    Back,
    Forward,
    Reload,
    SwitchTab,
    CloseTab,
    Wait,
    Upload,
    Download,
    Screenshot,
    Print,
    SaveLogin,
    Run,
    Read,
    ReadTable,
    ReadList,
    ReadAddress,
    ReadPagePart,
    Write,
    ReadPage,
    TurnPage,
    ExpectText,
    ExpectAbsent,
    ExpectValue,
    ExpectState,
    ExpectFile,
    Compare,
    ForEach,
)


def standard_verbs(options: object, context: object) -> list[Verb[Any]]:
    return [verb() for verb in VERBS]
