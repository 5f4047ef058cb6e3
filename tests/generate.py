"""Compares opkiln with nvcc on generated programs, with no GPU.

It needs an nvcc of NVRTC's own release, with cuobjdump and nvdisasm beside it, and a Python that has
TensorFlow. It fails if a case differs, is refused or is not legal, or if 2% go to nvcc.
"""

import argparse
import collections
import sys
import tempfile
import textwrap
from concurrent.futures import ThreadPoolExecutor

from compare import add_common_options, make_judge
from generator.program import case_lines, program
from generator.trial import try_cases
from oracle import judge

NVCC_SHARE = 0.02


def report(seed, number, judged):
    lines = [f"--seed {seed} --first {number} --cases 1: {judged.outcome}", judge.explain(judged)]
    if judged.outcome == judge.DIFFERENT:
        lines += case_lines(seed, number)
    return lines[0] + "\n" + textwrap.indent("\n".join(lines[1:]), "    ")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_options(parser)
    parser.add_argument("--cases", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--first", type=int, default=0, help="the first case's number")
    parser.add_argument("--per-file", type=int, default=100, help="how many cases share a file")
    parser.add_argument("--print", action="store_true", help="only print the cases, as one probe")
    args = parser.parse_args()
    numbers = list(range(args.first, args.first + args.cases))
    if args.print:
        print(program(args.seed, numbers)[0], end="")
        return 0
    if not args.nvcc:
        parser.error("give --nvcc, or set OPKILN_TEST_NVCC")

    def try_file(start):
        with tempfile.TemporaryDirectory() as own:
            return try_cases(
                oracle.keeping_files_in(own), args.seed, numbers[start:][: args.per_file]
            )

    counts = collections.Counter(dict.fromkeys(judge.OUTCOMES, 0))
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(args.j) as pool:
        oracle = make_judge(args, scratch)
        for verdicts in pool.map(try_file, range(0, args.cases, args.per_file)):
            for number, judged in sorted(verdicts.items()):
                counts[judged.outcome] += 1
                if judged.outcome != judge.SAME:
                    print(report(args.seed, number, judged), flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.items()))
    agreed = counts[judge.SAME] + counts[judge.THROUGH_NVCC] == args.cases
    return int(not agreed or counts[judge.THROUGH_NVCC] >= NVCC_SHARE * args.cases)


if __name__ == "__main__":
    sys.exit(main())
