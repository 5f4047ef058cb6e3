"""A short run of the generator. `make generate` makes a long one."""

from generator.program import case_lines, program
from generator.trial import try_cases
from marks import needs_matching_nvcc
from oracle import judge

SEED = 1
CASES = 200
PER_FILE = 100


def test_a_case_depends_only_on_its_seed_and_number():
    own = "\n".join(case_lines(SEED, 7))
    assert own in program(SEED, [7])[0]
    assert own in program(SEED, range(10))[0]
    assert case_lines(SEED, 7)[1:] != case_lines(SEED + 1, 7)[1:]


@needs_matching_nvcc
def test_generated_cases_agree_with_nvcc(oracle):
    verdicts = {}
    for first in range(0, CASES, PER_FILE):
        verdicts.update(try_cases(oracle, SEED, list(range(first, first + PER_FILE))))
    assert len(verdicts) == CASES
    assert not {
        number: f"{judged.outcome}: {judge.explain(judged)}"
        for number, judged in verdicts.items()
        if judged.outcome not in (judge.SAME, judge.THROUGH_NVCC)
    }
    through_nvcc = [n for n, judged in verdicts.items() if judged.outcome == judge.THROUGH_NVCC]
    assert len(through_nvcc) < CASES * 0.02
