import sys
from importlib import import_module

NAMES = (
    "start",
    "editor",
    "tracker",
    "crowd",
    "search",
    "crf",
    "assist",
    "dashboard",
    "scale",
    "transfer",
    "features",
    "peers",
)

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in NAMES:
        sys.exit(f"usage: script/bench {'|'.join(NAMES)} [OPTIONS]")
    name = sys.argv.pop(1)
    sys.exit(import_module(f"benchmarks.{name}").main())
