"""Gives each generated case a verdict, building many of them at a time."""

import re

from generator.program import program
from oracle import judge, trace


def calls_by_case(recorded):
    """Splits a trace at the marks that program() puts in it."""
    cases, current = {}, []
    for call in recorded.calls:
        if call.verb == "set" and call.words[-1] == "0":
            current = cases[int(call.words[1])] = []
        else:
            current.append(call)
    return cases


def smaller_groups(numbers, suspects):
    """Each suspect alone and the rest together, or else two halves."""
    if not suspects:
        return [numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]]
    rest = [number for number in numbers if number not in suspects]
    return [[number] for number in sorted(suspects)] + [rest] * bool(rest)


def try_cases(oracle, seed, numbers):
    """A verdict for each number. A file that fails as a whole is divided until a case fails alone."""
    text, owners = program(seed, numbers)
    source = oracle.new_folder() / "probe.cu"
    source.write_text(text)

    def divide(suspects):
        verdicts = {}
        for group in smaller_groups(numbers, suspects):
            verdicts.update(try_cases(oracle, seed, group))
        # A failure that no part repeats still counts.
        if all(judged.outcome == judge.SAME for judged in verdicts.values()):
            message = f"only in one file with cases {numbers}: {failed.message}"
            verdicts[min(suspects or numbers)] = failed._replace(message=message)
        return verdicts

    def named_in(message):
        lines = re.findall(r"probe\.cu[:(](\d+)", message)
        return {owners[int(line)] for line in lines if int(line) in owners}

    alone = len(numbers) == 1
    compiler = "auto" if alone else "nvrtc"
    built = oracle.build([source], "--arch", judge.ARCH, "--device-compiler", compiler)
    if not built.path and not alone:
        failed = judge.Verdict(judge.REFUSED, built.message, [], None)
        if built.wants_nvcc:
            failed = failed._replace(outcome=judge.THROUGH_NVCC)
        return divide(named_in(built.message))
    try:
        theirs = calls_by_case(oracle.record_nvcc([source], "-O0"))
    except judge.NoReference as reason:
        failed = judge.Verdict(judge.UNJUDGED, str(reason), [], None)
        return {numbers[0]: failed} if alone else divide(named_in(str(reason)))
    if not built.path:
        return {numbers[0]: judge.Verdict(judge.REFUSED, built.message, [], None)}

    recorded = oracle.record(built.path)
    ours = calls_by_case(recorded)
    # A launch that failed shows in its own case, but a crash hides the cases after it.
    if recorded.failure and "CUDA error" not in recorded.failure:
        failed = judge.verdict(built, [trace.both("the end", "status 0", recorded.failure)])
        return {numbers[0]: failed} if alone else divide(set(list(ours)[-1:]))
    return {
        number: judge.verdict(
            built, list(trace.compare_calls(theirs[number], ours[number], oracle.tools))
        )
        for number in numbers
    }
