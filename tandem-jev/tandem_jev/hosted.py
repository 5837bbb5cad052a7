"""TypeSafe's hosted Jev."""

from tandem_core.context import Context
from tandem_http.service import Service
from tandem_jev.options import JevOptions
from tandem_systemone.ranker import SystemOneRanker

JEV = Service("Jev", "ranker", urls=("https://api.typesafe.ai",), key_env="TYPESAFE_API_KEY", needs_key="always")


def build(options: JevOptions, context: Context) -> SystemOneRanker:
    return SystemOneRanker(options, context, JEV)
