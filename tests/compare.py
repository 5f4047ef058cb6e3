"""Compares opkiln's build of each probe with nvcc's. See oracle/judge.py for what a probe is.

Without --gpu it compares machine code, and what the host does under a mock CUDA runtime. That needs
an nvcc of NVRTC's own release, with cuobjdump and nvdisasm beside it. With --gpu it compares values,
and any nvcc will do. Run it with a Python that has TensorFlow.
"""

import argparse
import collections
import os
import sys
import tempfile
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import support
from oracle import judge, trace


def add_common_options(parser):
    parser.add_argument("-j", type=int, default=os.cpu_count(), help="how many builds at a time")
    parser.add_argument("--opkiln", type=Path, default=support.BIN / "opkiln", metavar="PATH")
    parser.add_argument("--nvcc", default=support.MATCHING_NVCC, help="default: OPKILN_TEST_NVCC")


def make_judge(args, scratch):
    env = {"OPKILN_PYTHON": sys.executable, **os.environ}
    return judge.Judge(args.opkiln.absolute(), env, args.nvcc, scratch)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_options(parser)
    parser.add_argument("--gpu", action="store_true", help="run the builds, and compare values")
    parser.add_argument("--ask-nvcc", action="store_true", help="with --gpu, ignore `expected`")
    parser.add_argument("--save", action="store_true", help="with --gpu, write missing `expected`")
    parser.add_argument("folders", type=Path, nargs="*", help="probes, or folders of probes")
    args = parser.parse_args()
    args.nvcc = args.nvcc or (args.gpu and support.NVCC)
    if not args.nvcc:
        parser.error("give --nvcc, or set OPKILN_TEST_NVCC")
    folders = [
        probe.absolute()
        for folder in args.folders or [support.PROBES]
        for probe in support.probes_in(folder)
    ]
    if not folders:
        parser.error("found no probe.cu")

    def try_one(folder):
        if not args.gpu:
            return oracle.without_gpu(folder)
        saved = folder / "expected"
        if args.save and not saved.exists():
            try:
                values = oracle.values_from_nvcc(folder)
            except judge.NoReference as reason:
                return judge.Verdict(judge.UNJUDGED, str(reason), [], None)
            while values[-1:] == ["0"]:
                values.pop()
            saved.write_text(" ".join(values) + "\n")
        known = saved.exists() and not args.ask_nvcc
        return oracle.on_gpu(folder, saved.read_text().split() if known else None)

    counts = collections.Counter(dict.fromkeys(judge.OUTCOMES, 0))
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(args.j) as pool:
        oracle = make_judge(args, scratch)
        for folder, judged in zip(folders, pool.map(try_one, folders)):
            counts[judged.outcome] += 1
            only_code = {difference.kind for difference in judged.differences} == {trace.CODE}
            print(f"{folder.name}: {judged.outcome}{' (machine code only)' * only_code}")
            if judge.explain(judged):
                print(textwrap.indent(judge.explain(judged), "    "))
            sys.stdout.flush()
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.items()))
    return int(counts[judge.SAME] + counts[judge.THROUGH_NVCC] < len(folders))


if __name__ == "__main__":
    sys.exit(main())
