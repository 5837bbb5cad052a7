"""The plugin author's kit: scripted parts, sample screens and a contract for each stage."""

from tandem_core.testing import samples
from tandem_core.testing.contracts import check_contract, check_view
from tandem_core.testing.scripted import Events, ScriptedExecutor, ScriptedModel, ScriptedPlanner

__all__ = ["Events", "ScriptedExecutor", "ScriptedModel", "ScriptedPlanner", "check_contract", "check_view", "samples"]
