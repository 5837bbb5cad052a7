"""The settings that apps find on a private desktop: no first-run dialogs, no animation, typed text left as typed."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.sax.saxutils import escape

_GTK = """[Settings]
gtk-enable-animations=false
gtk-cursor-blink=false
gtk-recent-files-enabled=false
"""

# Its icon view is not in the tree and cannot be searched, so let it show more at once.
_THUNAR = """<channel name="thunar" version="1.0">
<property name="last-window-width" type="int" value="1200"/><property name="last-window-height" type="int" value="900"/>
</channel>
"""

_AUTOCORRECT = (
    "UseReplacementTable TwoCapitalsAtStart CapitalAtStartSentence ChangeUnderlineWeight SetInetAttribute "
    "ChangeOrdinalNumber AddNonBreakingSpace ChangeDash RemoveDoubleSpaces ReplaceSingleQuote ReplaceDoubleQuote "
    "CorrectAccidentalCapsLock"
)
_LIBREOFFICE_OFF = {
    "Office.Calc/Input": "AutoInput",
    "Office.Common/AutoCorrect": _AUTOCORRECT,
    "Office.Common/Help": "Tip",
    # The lock file that a crash leaves would stop the next run. The system's file lock still holds.
    "Office.Common/Misc": "FirstRun ShowTipOfTheDay CrashReport UseDocumentOOoLockFile UseOpenCL",
    "Office.Common/Save/Document": "WarnAlienFormat",
    "Office.Linguistic/SpellChecking": "IsSpellAuto",
    "Office.Recovery/RecoveryInfo": "Enabled",
    "Office.UI.Infobar/Enabled": "Donate GetInvolved WhatsNew HyphenationMissing",
    "Office.Writer/AutoFunction/Completion": "Enable",
    "Office.Writer/AutoFunction/Format/ByInput": "Enable",
}


def command(argv: Sequence[str]) -> list[str]:
    """Add the flags that make LibreOffice exit after a crash and not offer recovery. No setting does that."""
    office = Path(argv[0]).name in ("soffice", "libreoffice", "localc", "lowriter", "loimpress", "lodraw")
    return [argv[0], *(["--norestore", "--nologo"] if office else []), *argv[1:]]


def _libreoffice(documents: Path) -> Iterator[tuple[str, str, str]]:
    for path, names in _LIBREOFFICE_OFF.items():
        yield from ((path, name, "false") for name in names.split())
    yield "Setup/Office", "ooSetupInstCompleted", "true"
    yield "Setup/Product", "ooSetupLastVersion", "999.0"  # An older one brings up the release notes.
    yield "Office.Paths/Variables", "Work", documents.as_uri()
    yield "Office.Common/Path/Current", "Work", documents.as_uri()


def write(config: Path, documents: Path) -> None:
    """Fill `config`, which is to be XDG_CONFIG_HOME. Save dialogs start in `documents`."""
    items = "".join(
        f'<item oor:path="/org.openoffice.{path}"><prop oor:name="{name}" oor:op="fuse">'
        f"<value>{escape(value)}</value></prop></item>\n"
        for path, name, value in _libreoffice(documents)
    )
    files = {
        "gtk-3.0/settings.ini": _GTK,
        "gtk-4.0/settings.ini": _GTK,
        "xfce4/xfconf/xfce-perchannel-xml/thunar.xml": _THUNAR,
        "libreoffice/4/user/registrymodifications.xcu": (
            f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">\n{items}</oor:items>\n'
        ),
    }
    for name, text in files.items():
        (config / name).parent.mkdir(parents=True, exist_ok=True)
        (config / name).write_text(text, encoding="utf-8")
