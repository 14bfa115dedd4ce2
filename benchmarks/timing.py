"""What the speed benchmarks share. Times mean something only as ratios within one run."""

import os
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).parent


def seconds(work, budget=2.0):
    """The median of as many runs as fit in the budget, and the last result."""
    times = []
    while sum(times) < budget and len(times) < 25:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return sorted(times)[(len(times) - 1) // 2], result


def in_turns(*works, budget=10.0):
    """`seconds` for each, from short turns, so that a busy moment of the machine hits all alike."""
    turns, began = [], time.perf_counter()
    while time.perf_counter() - began < budget:
        turns.append([seconds(work, 0.3) for work in works])
    return [sorted(own, key=lambda turn: turn[0])[(len(own) - 1) // 2] for own in zip(*turns)]


def process(*command, **environment):
    """Seconds, peak memory in MB, and the output of a whole process."""
    # Through a small launcher, because a child's peak memory counts that of the process that started it.
    done = subprocess.run(
        [sys.executable, __file__, *map(str, command)],
        capture_output=True,
        text=True,
        check=True,
        env=os.environ | environment,
    )
    elapsed, memory = map(float, done.stderr.split()[-2:])
    return elapsed, memory, done.stdout


def personfit(*arguments):
    return process(sys.executable, "-m", "personfit", *arguments)


if __name__ == "__main__":
    began = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
    print(
        "",
        time.perf_counter() - began,
        usage.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10),
        file=sys.stderr,
    )
    sys.exit(bool(status))
