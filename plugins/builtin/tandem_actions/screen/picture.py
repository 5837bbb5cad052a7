"""An executor's answer to `screenshot to PATH`."""

from tandem_core.context import Context
from tandem_core.files import file_ref
from tandem_core.protocol import Receipt


def save_screenshot(context: Context, name: str) -> Receipt:
    """It is the run's own picture of the current screen, so secrets are painted over."""
    from PIL import Image  # Slow to import, and few runs need it.

    frame = context.screenshot(None)
    if frame is None:
        return Receipt("failed", "no screenshot can be taken of this screen")
    path = context.workspace.path(name)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with Image.open(frame.path) as picture:
            picture.save(path)
    except (OSError, ValueError) as error:
        return Receipt("failed", f"cannot write {path}: {error}")
    return Receipt("delivered", f"saved {path}", files=(file_ref(path),))
