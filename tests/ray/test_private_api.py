"""What tandem_ray/cluster.py assumes of Ray's internals. Run these before raising its version bound."""

import os
import subprocess
import sys

from tandem_ray.cluster import PRIVATE_ENV

# Ray reads its switches on import, so this runs in a process of its own.
PROBE = """
import inspect
from ray._private import ray_constants
from ray._private.node import Node

assert ray_constants.ENABLE_RAY_CLUSTER is False, "PRIVATE_ENV no longer keeps Ray on loopback."
assert "self.start_api_server(" in inspect.getsource(Node.start_head_processes), "The dashboard is started elsewhere."
"""


def test_ray_s_loopback_switch_and_dashboard_are_where_start_private_expects_them():
    probe = subprocess.run([sys.executable, "-c", PROBE], env=os.environ | PRIVATE_ENV, capture_output=True, text=True)
    assert probe.returncode == 0, f"Ray's private API has changed. Adapt `start_private`.\n{probe.stderr}"
