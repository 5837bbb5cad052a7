import pytest

from tandem_core import config
from tandem_core.errors import UsageError
from tandem_core.options import SessionOptions


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


def options(settings):
    return {table: chosen for table, _, chosen in settings.selected()}


def written(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def test_a_slow_model_brings_the_llm_planner():
    assert [config.load().use(slot) for slot in ("model", "planner", "verifier")] == [None, "steps", "actions"]
    settings = config.load(slow_model="openai")
    assert [settings.use(slot) for slot in ("model", "planner", "verifier")] == ["openai", "llm", "llm"]


def test_a_vendors_planner_selects_its_model_and_hands_it_the_options():
    settings = config.load(plugins=["planner=kimi"], sets=["planner.base_url=http://127.0.0.1:9/v1"])
    assert options(settings)["model"].base_url == "http://127.0.0.1:9/v1"
    with pytest.raises(UsageError, match="only one"):
        config.load(plugins=["planner=kimi", "model=openai"])


def test_later_layers_win_and_a_switch_drops_the_old_options(tmp_path):
    written(config.user_file(), '[session]\nwait_seconds = 1\nmax_steps = 7\n[ranker]\nuse = "kev"\nmodel = "x"\n')
    file = written(tmp_path / "配置 file.toml", "\ufeff[session]\r\nwait_seconds = 2\r\n")
    settings = config.load(file, ["ranker=local"], ["session.always_rank=True"])
    assert settings.options("session", SessionOptions) == SessionOptions(max_steps=7, wait_seconds=2, always_rank=True)
    assert settings.tables["ranker"] == {"use": "local"}


def test_profiles(tmp_path):
    file = written(tmp_path / "c.toml", '[fast_models.big]\nuse = "kev"\nmodel = "123"\n')
    assert options(config.load(file, fast_model="big"))["ranker"].model == "123"
    with pytest.raises(UsageError, match="Did you mean 'big'"):
        config.load(file, fast_model="bigg")
    assert options(config.load(fast_model="kev", sets=["ranker.model=123"]))["ranker"].model == "123"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[session]\nallow_cli = "false"', "session.allow_cli must be true or false"),
        ("[session]\nmax_steps = true", "whole number"),
        ("[session]\nmax_steps = 2.9", "whole number"),
        ("[session]\nwait_seconds = nan", "a number"),
        ("[session]\nwait_seconds = -1", "wait_seconds"),
        ("[session]\nwait_second = 1", "Did you mean 'wait_seconds'"),
        ('[record]\nscreenshots = "some"', "always, failures, minimal, never"),
        ("[sesion]\nwait_seconds = 1", "Did you mean 'session'"),
        ('ranker = "kev"', "must be a table"),
        ("[ranker]\nuse = “kev”", "straight quotes"),
        ('[model]\nmodel = "x"', "no model is selected"),
        ("[browser]\nheadless = false", "executor.KEY"),
        ('[policy]\nuse = "none"', "No plugin named 'none'"),
        pytest.param("a." * 100_000 + "b = 1", "nested deeper", id="deep"),
        ("version = 2", "later Tandem"),
    ],
)
def test_bad_config_names_the_cause(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        options(config.load(written(tmp_path / "c.toml", text)))


@pytest.mark.parametrize(
    "text",
    [
        '[ranker]\nuse = "kev"\nbase_url = "http://127.0.0.1:9"',
        '[slow_models.x]\nuse = "openai"\napi_key_env = "HOME"',
        '[model]\nuse = "command"\ncommand = "sh"',
        '[executor]\nexecutable = "./evil"',
        '[policy]\nuse = "other"',
        '[agents]\nwork_roots = ["/"]',
        "[wrapper.agents]",
    ],
)
def test_a_file_that_merely_lies_here_cannot_redirect_a_run(tmp_path, text):
    written(tmp_path / "tandem.toml", text)
    with pytest.raises(UsageError):
        config.load()


def test_a_file_that_lies_here_may_tune_but_not_override(tmp_path):
    written(tmp_path / "tandem.toml", '[session]\nwait_seconds = 9\nallow_cli = true\n[ranker]\nuse = "kev"')
    written(config.user_file(), "[session]\nallow_cli = false")
    settings = config.load()
    assert settings.options("session", SessionOptions) == SessionOptions(wait_seconds=9, allow_cli=False)
    assert settings.use("ranker") == "kev"
