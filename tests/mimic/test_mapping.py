import pytest

from tandem_core.protocol import Bounds, Node
from tandem_mimic.mapping import locate

CANDIDATES = [
    Node("card", "link", "Card", Bounds(0, 0, 200, 100)),
    Node("star", "button", "Star", Bounds(10, 10, 20, 20)),
    Node("left", "button", "Left", Bounds(300, 0, 60, 20)),
    Node("right", "button", "Right", Bounds(350, 0, 60, 20)),
]


@pytest.mark.parametrize(
    ("node_id", "point", "expected"),
    [
        (None, (15, 15), ("matched_candidate", "star", 0)),
        (None, (100, 50), ("matched_candidate", "card", 0)),
        (None, (203, 50), ("matched_candidate", "card", 3)),
        (None, (355, 10), ("ambiguous", None, 0)),
        ("right", (355, 10), ("matched_candidate", "right", 0)),
        ("some text", (230, 140), ("no_target", None, 50)),
        (None, (100, 700), ("outside_observed_bounds", None, 600)),
        (None, None, ("no_target", None, None)),
    ],
)
def test_an_action_maps_to_a_candidate_or_says_why_not(node_id, point, expected):
    mapping = locate(CANDIDATES, node_id, point, (800, 600))
    assert (mapping.status, mapping.node and mapping.node.id, mapping.distance) == expected
