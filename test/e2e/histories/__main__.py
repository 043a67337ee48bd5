"""Many histories in several lanes, each a process. hack/histories starts this."""

import argparse
import multiprocessing
import os
import queue
import signal
import sys
import tempfile
import textwrap
import time
import traceback
from collections import Counter
from pathlib import Path

from .history import run_history
from .lane import Lane

REPORT_PERIOD = 25


def parse_options():
    parser = argparse.ArgumentParser(prog="hack/histories")
    parser.add_argument("program", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("scratch", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--count", type=int, default=2000, help="how many; default 2000")
    parser.add_argument("--first", type=int, default=1, metavar="SEED", help="default 1")
    parser.add_argument("--seeds", type=int, nargs="+", metavar="SEED", help="only these")
    parser.add_argument("--lanes", type=int, default=2 * os.cpu_count() + 1)
    parser.add_argument("--verbose", action="store_true", help="also tell those that pass")
    return parser.parse_args()


def work(options, seeds, results):
    """A lane that could not be cleared after a history is replaced."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    is_stopped = False

    def stop(*_):
        """The exit alone would be lost if the clearing up after it failed."""
        nonlocal is_stopped
        is_stopped = True
        results.cancel_join_thread()
        sys.exit(1)

    signal.signal(signal.SIGTERM, stop)
    lane = None
    try:
        for seed in iter(seeds.get, None):
            folder = None if lane else Path(tempfile.mkdtemp(dir=options.scratch))
            lane = lane or Lane(options.program.resolve(), folder)
            story = []
            try:
                results.put((seed, run_history(lane, seed, story.append), None, story))
            except Exception as error:
                if is_stopped:
                    break
                is_verdict = isinstance(error, AssertionError)
                failure = (
                    f"{type(error).__name__}: {error}" if is_verdict else traceback.format_exc()
                )
                results.put((seed, [], failure, story))
                if not lane.is_clean:
                    broken, lane = lane, None
                    broken.close()
    finally:
        if lane:
            lane.close()


def gather(results, workers):
    while any(worker.is_alive() for worker in workers) or not results.empty():
        try:
            yield results.get(timeout=1)
        except queue.Empty:
            continue


def report(results, total, verbose):
    """Tells whether all have run and passed."""
    began, seen, failed, done = time.monotonic(), Counter(), [], 0
    for done, (seed, items, failure, story) in enumerate(results, 1):
        seen.update(items)
        failed += [seed] * bool(failure)
        if failure or verbose:
            print(f"seed {seed}: {failure or 'passed'}")
            print(textwrap.indent("\n".join(story), "    "), flush=True)
        if done % REPORT_PERIOD == 0 or done == total:
            seconds = time.monotonic() - began
            print(f"{done} of {total} in {seconds:.0f}s; {len(failed)} failed", flush=True)
    print(textwrap.fill(", ".join(f"{name}={n}" for name, n in sorted(seen.items())), 100))
    if failed:
        print("To see them again: hack/histories --seeds", *sorted(failed))
    return done == total and not failed


def main():
    options = parse_options()
    wanted = options.seeds or range(options.first, options.first + options.count)
    seeds, results = multiprocessing.Queue(), multiprocessing.Queue()
    seeds.cancel_join_thread()
    workers = [
        multiprocessing.Process(target=work, args=(options, seeds, results))
        for _ in range(max(1, min(options.lanes, len(wanted))))
    ]
    for worker in workers:
        worker.start()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        for seed in [*wanted, *[None] * len(workers)]:
            seeds.put(seed)
        passed = report(gather(results, workers), len(wanted), options.verbose)
    except KeyboardInterrupt:
        passed = False
        for worker in workers:
            worker.terminate()
    for worker in workers:
        worker.join()
    return 0 if passed and not any(worker.exitcode for worker in workers) else 1


sys.exit(main())
