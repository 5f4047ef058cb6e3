"""Gives each generated case a verdict, building many of them at a time."""

import re

from generator.program import END, program
from oracle import judge, trace


def calls_by_case(recorded):
    """Splits a trace at the marks that program() puts in it."""
    cases, current = {}, []
    for call in recorded.calls:
        if call.verb == "set" and call.words[-1] == "0":
            current = cases[int(call.words[1])] = []
        else:
            current.append(call)
    cases.pop(END, None)
    return cases


def smaller_groups(numbers, suspects):
    """Each suspect alone and the rest together, or else two halves."""
    if not suspects:
        return [numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]]
    rest = [number for number in numbers if number not in suspects]
    return [[number] for number in sorted(suspects)] + [rest] * bool(rest)


def named_in(message, owners):
    """The cases whose lines a compiler's message names."""
    lines = re.findall(r"probe\.cu[:(](\d+)", message)
    return {owners[int(line)] for line in lines if int(line) in owners}


def try_cases(oracle, seed, numbers, known=None):
    """A verdict for each number. A file that fails as a whole is divided until a case fails alone.

    `known` has the calls of nvcc's build of a larger file, by case.
    """
    text, owners = program(seed, numbers)
    source = oracle.new_folder() / "probe.cu"
    source.write_text(text)
    alone = len(numbers) == 1

    def fail(failed, suspects):
        if alone:
            return {numbers[0]: failed}
        verdicts = {}
        for group in smaller_groups(numbers, suspects):
            verdicts.update(try_cases(oracle, seed, group, known))
        # A failure that no part repeats still counts.
        if all(judged.outcome == judge.SAME for judged in verdicts.values()):
            message = f"only in one file with cases {numbers}: {failed.message}"
            verdicts[min(suspects or numbers)] = failed._replace(message=message)
        return verdicts

    def ask_nvcc():
        return calls_by_case(oracle.record_nvcc([source], "-O0"))

    try:
        theirs = known = known or ask_nvcc()
        compiler = "auto" if alone else "nvrtc"
        built = oracle.build([source], "--arch", judge.ARCH, "--device-compiler", compiler)
        if built.path and len(known) != len(numbers) and re.search("__COUNTER__|__LINE__", text):
            theirs = ask_nvcc()
    except judge.NoReference as reason:
        failed = judge.Verdict(judge.UNJUDGED, str(reason), [], None)
        return fail(failed, named_in(failed.message, owners))
    if not built.path:
        outcome = judge.THROUGH_NVCC if built.wants_nvcc and not alone else judge.REFUSED
        failed = judge.Verdict(outcome, built.message, [], None)
        return fail(failed, named_in(built.message, owners))

    recorded = oracle.record(built.path)
    ours = calls_by_case(recorded)
    # A launch that failed shows in its own case, but a crash hides the cases after it.
    if recorded.failure and "CUDA error" not in recorded.failure:
        failed = judge.verdict(built, [trace.both("the end", "status 0", recorded.failure)])
        return fail(failed, set(list(ours)[-1:]))
    return {
        number: judge.verdict(
            built, list(trace.compare_calls(theirs[number], ours.get(number, []), oracle.tools))
        )
        for number in numbers
    }
