"""Every module and name that the docs of version 0.1.0 show outside the core is still where they show it."""

import pkgutil

import pytest

NAMES = """
tandem_agents.workers:Worker
tandem_browser.address:resolve
tandem_browser.executor:BrowserExecutor
tandem_browser.launch:find_browser
tandem_desktop.cells:cell_position
tandem_desktop.display:PrivateDesktop
tandem_desktop.geometry:overlap
tandem_desktop.keys:keysym
tandem_desktop.opening:parse_command
tandem_desktop.roles:aria_role
tandem_eval.contracts:Problem
tandem_eval.contracts:Score
tandem_eval.contracts:Trial
tandem_http.service:Service
tandem_http.testing:stub
tandem_kimi.dialect:build
tandem_llm.clients.chat:Dialect
tandem_mcp.tools:Answer
tandem_mcp.tools:Tool
tandem_osworld.agent:TandemAgent
tandem_systemone.choice:ChoiceRanker
tandem_systemone.testing:system_one
"""


@pytest.mark.parametrize("name", NAMES.split())
def test_it_can_be_imported(name):
    assert callable(pkgutil.resolve_name(name))
