"""Usage: stopwatch.py REPORT CORES COMMAND...

Runs a command on that many cores, and writes its times and peak memory to REPORT as JSON.
It is a process of its own because a child's peak memory starts from its parent's.
"""

import json
import os
import sys
import time


def main() -> int:
    report, cores, *command = sys.argv[1:]
    if sys.platform == "linux":
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(cores)])
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    figures = {
        "seconds": time.perf_counter() - start,
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "peak_bytes": usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024),
    }
    with open(report, "w") as file:
        json.dump(figures, file)
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(main())
