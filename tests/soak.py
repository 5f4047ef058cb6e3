"""Builds under seeded kills and faults, and checks that no library is wrong and nothing hangs.

A seed fixes the edits, the damage and the dice of every fault. It does not fix how threads and
clients interleave, so a replay of a rare failure may need --repeat.
"""

import argparse
import itertools
import os
import shutil
import sys
import tempfile
import time
import traceback
from collections import Counter, namedtuple
from concurrent.futures import FIRST_COMPLETED, ProcessPoolExecutor, wait
from functools import lru_cache
from pathlib import Path

from rig import CXX
from soaking.injector import KINDS, STEPS, Injector
from soaking.project import Project, tensorflow_with_cuda
from soaking.trial import Trial

ROUNDS = 12
Result = namedtuple("Result", "seed faults outcomes history failure")


class Soak:
    """Runs seeds, one at a time."""

    def __init__(self, folder):
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        self.environment = tensorflow_with_cuda(self.folder / "venv")
        self.injector = Injector(self.folder)
        self.projects = {}

    def project(self, compiler):
        if compiler not in self.projects:
            preload = self.injector.library
            self.projects[compiler] = Project(self.folder, self.environment, compiler, preload)
        return self.projects[compiler]

    def run(self, seed, rounds=ROUNDS):
        """One seed in 4 uses clang++, one in 11 an empty cache, and one in 7 long stops."""
        project = self.project((seed % 4 == 3 and shutil.which("clang++")) or CXX)
        with project.checkout(warm=seed % 11 != 10) as checkout:
            trial = Trial(seed, project, checkout, self.injector, long_stops=seed % 7 == 6)
            failure = None
            try:
                trial.run(rounds)
            except Exception:
                failure = traceback.format_exc(limit=-1)
        return Result(seed, trial.faults, trial.outcomes, trial.history, failure)


soak_of_this_process = lru_cache(maxsize=None)(Soak)


def run_seed(folder, seed):
    return soak_of_this_process(folder).run(seed)


def results(seeds, jobs, folder, enough):
    """Yields each seed's result, and starts no further seed once `enough()`."""
    with ProcessPoolExecutor(jobs) as pool:
        running = {pool.submit(run_seed, folder, seed) for seed in itertools.islice(seeds, jobs)}
        while running:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            for future in done:
                yield future.result()
                for seed in itertools.islice(seeds, 0 if enough() else 1):
                    running.add(pool.submit(run_seed, folder, seed))


def steps_missed(faults):
    """A soak proves little if its faults no longer reach the tools."""
    return {"daemon", "compile", "NVRTC", "link"} - {fault.step for fault in faults}


def table(faults):
    """Markdown: the faults by kind, and by the step that was running."""
    steps = [*STEPS, "at rest"]
    rows = [["Fault", *steps, "All"], ["---", *["--:"] * (len(steps) + 1)]]
    for kind in [*KINDS, "damage entry", "All"]:
        counts = [
            sum(
                n
                for fault, n in faults.items()
                if fault.step == step and kind in (fault.kind, "All")
            )
            for step in steps
        ]
        rows.append([kind, *(f"{count:,}" if count else "" for count in [*counts, sum(counts)])])
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join(f"| {' | '.join(map(str.rjust, row, widths))} |" for row in rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=10000, help="run until so many have fired")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seed", type=int, help="replay this seed alone, and list its rounds")
    parser.add_argument("--repeat", type=int, default=1, help="how often to replay it")
    # One more than the cores, since a job also waits for the disk and for stopped processes.
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)) + 1)
    options = parser.parse_args()
    replay = options.seed is not None
    seeds = iter([options.seed] * options.repeat) if replay else itertools.count(options.first)

    faults, outcomes, failed, rounds, began = Counter(), Counter(), [], [], time.monotonic()

    def enough():
        return sum(faults.values()) >= options.faults or len(failed) >= 20

    with tempfile.TemporaryDirectory(prefix="opkiln-soak-") as folder:
        for result in results(seeds, options.jobs, folder, enough):
            faults += result.faults
            outcomes += result.outcomes
            rounds.append(len(result.history))
            if replay or result.failure:
                print(f"seed {result.seed}", *result.history, result.failure or "", sep="\n")
            if result.failure:
                failed.append(result.seed)
            if len(rounds) % 10 == 0:
                print(f"{sum(faults.values()):,} faults so far", file=sys.stderr, flush=True)
    print(table(faults))
    seconds = time.monotonic() - began
    print(f"\n{len(rounds):,} seeds and {sum(rounds):,} rounds in {seconds:.0f} s")
    print("Requests under faults:", ", ".join(f"{n:,} {how}" for how, n in outcomes.most_common()))
    if failed:
        sys.exit(f"FAILED: seeds {failed}. Replay one with `make soak ARGS='--seed N'`.")
    if not replay and steps_missed(faults):
        sys.exit(f"FAILED: no fault hit these steps: {steps_missed(faults)}")
    print("No wrong or partial library, and no hang.")


if __name__ == "__main__":
    main()
