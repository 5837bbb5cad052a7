import subprocess
import sys

import pytest

from tandem_core import config, pipeline
from tandem_core.errors import BackendError
from tandem_http.server import Reply
from tandem_systemone.testing import buttons, clicking, system_one


def kev(url):
    return pipeline.build(config.load(plugins=["kev"], sets={"ranker.base_url": url}), "ranker")


def test_254_candidates_take_one_request_and_no_key(stub):
    server = stub(system_one('"Item 200"', limit=255))
    assert kev(server.url).rank(clicking("x", buttons(*(f"Item {i}" for i in range(254))))).winner == "click:n200"
    [request] = server.requests
    assert (request.body["model"], request.headers.get("authorization")) == ("kev-latest", None)


def test_a_server_with_a_key(stub, monkeypatch):
    def guarded(request):
        allowed = request.headers.get("authorization") == "Bearer kev-0123456789"
        return system_one("Save")(request) if allowed else Reply({"detail": "invalid API key"}, 401)

    server, request = stub(guarded), clicking("Save", buttons("Save"))
    with pytest.raises(BackendError, match=r"invalid API key.*Export it as KEV_API_KEY"):
        kev(server.url).rank(request)
    monkeypatch.setenv("KEV_API_KEY", "kev-0123456789")
    assert kev(server.url).rank(request).winner == "click:n0"


def test_listing_the_plugin_loads_no_http_client():
    code = "import sys, tandem_kev.plugin; sys.exit('httpx2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], timeout=120).returncode == 0
