"""The live bus and a dump in OSWorld's format go through one conversion, so they must give the same nodes."""

import subprocess
from pathlib import Path

from tandem_osworld.tree import read_tree


def test_a_dump_and_the_live_bus_agree(launch):
    app = launch("mousepad")
    app.run('type "Monday"; click Search')
    live = app.executor.observe()
    script = ["/usr/bin/python3", Path(__file__).with_name("dump_tree.py")]
    xml = subprocess.run(script, env=app.runner.context.child_env(), capture_output=True, check=True).stdout
    dumped = read_tree(xml)

    def facts(view):
        ids = [None, *(node.id for node in view.nodes)]
        return [(n.role, n.name, n.value, n.bounds, n.states, ids.index(n.parent)) for n in view.nodes]

    assert {"Find Next", "Monday"} <= {node.value or node.name for node in live.nodes}
    assert facts(dumped) == facts(live)
