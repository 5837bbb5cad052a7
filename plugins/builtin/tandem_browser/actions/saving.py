"""Writing the page to a PDF, or its cookies and storage to a file that a later run can start from."""

import json
from pathlib import Path

from playwright.async_api import Error

from tandem_browser.actions.execution import Execution
from tandem_browser.errors import Failed, short_message
from tandem_core.files import file_ref, replace_file

PRINT_SECONDS = 60


async def save(execution: Execution) -> None:
    path = execution.directory / Path(execution.action.paths[0]).expanduser()
    is_login = execution.action.text == "login"
    try:
        if is_login:
            state = await execution.window.await_page(execution.window.context.storage_state(indexed_db=True))
            data = json.dumps(state).encode()
        else:
            data = await execution.window.await_page(execution.tab.page.pdf(print_background=True), PRINT_SECONDS)
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, data, private=is_login)
    except Error as error:
        raise Failed(f"The browser could not make {path.name}: {short_message(error)}.") from error
    except OSError as error:
        raise Failed(f"Cannot write {path}: {error.strerror}.") from error
    execution.message = f"saved {path}"
    # A login is as good as a password, so it stays out of the results.
    execution.files = () if is_login else (file_ref(path),)
