"""Runs the named benchmarks, or all, each in a process of its own. `trained` takes hours, and goes last."""

import subprocess
import sys

NAMES = (
    *("labels", "accuracy", "decisions", "damage", "flags", "glossary", "suggestions", "advice", "effort"),
    *("memory", "quote", "adaptation", "ablation", "experiments", "replay_speed", "readers", "interfaces"),
    *("service", "fairness", "restart", "faults", "trained"),
)

for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
