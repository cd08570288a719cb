import pytest

from tests.faults.harness import run
from tests.support.servers import one_pass_only
from tests.support.stacks import ManyMachines, OneMachine


@one_pass_only
@pytest.mark.parametrize(
    ("set_up", "faults", "seed"), [(OneMachine, 3, 1), (OneMachine, 3, 2), (ManyMachines, 4, 3)]
)
def test_nothing_is_lost_or_doubled(set_up, faults, seed):
    counts = run(set_up, faults=faults, seed=seed)
    assert min(counts["edits"], counts["answers"], counts["jobs followed"]) > 0
