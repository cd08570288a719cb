"""Kill, restart and starve both set-ups while people work, and check that nothing is lost."""

import argparse
from functools import partial

from tests.faults.harness import run
from tests.support.stacks import ManyMachines, OneMachine

SET_UPS = {"one": OneMachine, "many": ManyMachines}

parser = argparse.ArgumentParser("script/faults", description=__doc__)
parser.add_argument("--faults", type=int, default=50, help="for each set-up (default: 50)")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--machines", nargs="+", choices=SET_UPS, default=list(SET_UPS))
given = parser.parse_args()
say = partial(print, flush=True)
for name in given.machines:
    counts = run(SET_UPS[name], faults=given.faults, seed=given.seed, say=say)
    say(f"On {name} machine(s), nothing was lost, doubled or served broken: {counts}")
