"""Kev, an open System One model that runs on a server of your own."""

from attrs import frozen

from tandem_core.component import Component
from tandem_core.context import Context
from tandem_core.hookspecs import hookimpl
from tandem_core.stages import Ranker
from tandem_http.service import Service
from tandem_systemone.options import ChoiceOptions, option_limit

KEV = Service("Kev", "ranker", urls=("http://127.0.0.1:8008",), key_env="KEV_API_KEY")


@frozen(kw_only=True)
class KevOptions(ChoiceOptions):
    model: str = "kev-latest"
    max_options: int = option_limit(255)


def build(options: KevOptions, context: Context) -> Ranker:
    from tandem_systemone.ranker import SystemOneRanker  # Listing the plugin should not load an HTTP client.

    return SystemOneRanker(options, context, KEV)


@hookimpl
def tandem_components() -> list[Component]:
    return [Component("ranker", "kev", build, KevOptions, "Kev, on a server of your own.")]
