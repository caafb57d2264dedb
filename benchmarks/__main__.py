"""Runs the named benchmarks, or all, each in a process of its own. The last two take hours."""

import subprocess
import sys

NAMES = (
    *("labels", "accuracy", "decisions", "damage", "flags", "glossary", "suggestions", "advice", "effort"),
    *("memory", "quote", "adaptation", "ablation", "experiments", "replay_speed", "readers", "interfaces"),
    *("service", "fairness", "restart", "faults", "trained", "encoder"),
)

for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
