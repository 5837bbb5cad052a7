import pytest

from tandem_core.context import Context
from tandem_core.errors import UsageError
from tandem_core.task import Start, Task
from tandem_steps.parser import parse
from tandem_steps.planner import StepsPlanner
from tandem_steps.start import start_line

FILE = """# A heading\r\nStart URL: https://a.org/in;x#top \r\nopen https://a.org/list?q=1
open https://a.org.evil.test/; open https://b.org/ in a new tab"""


def addresses(start):
    return [step.template for step in StepsPlanner(None, Context()).given_steps(Task(FILE, start=start))]


def test_addresses_on_the_files_own_site_follow_the_run_to_another():
    others = ["https://a.org.evil.test/", "https://b.org/"]
    assert addresses(Start("https://a.org/other")) == ["https://a.org/list?q=1", *others]
    assert addresses(Start("http://localhost:8000/in")) == ["http://localhost:8000/list?q=1", *others]
    assert addresses(Start()) == ["https://a.org/in;x#top", "https://a.org/list?q=1", *others]


def test_a_start_line_among_the_steps_is_refused():
    with pytest.raises(UsageError, match="Line 2: a start line stands once"):
        parse("click A\nstart url: https://a.org")


@pytest.mark.parametrize(
    ("url", "written"),
    [
        ("https://ada:pa@ss@a.org/x", "https://ada:{{URL_PASSWORD}}@a.org/x"),
        ("https://a.org/?api_key=abcdef12&page=2", "https://a.org/?api_key={{URL_API_KEY}}&page=2"),
        ("https://a.org/#access_token=abcdef12", "https://a.org/#access_token={{URL_ACCESS_TOKEN}}"),
        ("https://a.org:8443/@ada?author=Lovelace&keyword=engines&token={{MINE}}", None),
    ],
)
def test_credentials_stay_out_of_a_start_line(url, written):
    assert start_line(Start(url)) == f"start url: {written or url}"
