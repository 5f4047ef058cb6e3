"""The example ops and their gradients, against NumPy."""

import pytest

from support import EXAMPLES


@pytest.mark.parametrize("device", ["CPU", pytest.param("GPU", marks=pytest.mark.gpu)])
def test_examples_match_numpy(opkiln, device):
    done = opkiln.script(
        "check_examples.py", device, cwd=EXAMPLES, env={"PYTHONDONTWRITEBYTECODE": "1"}
    )
    assert done.stdout.count(f"on {device}: value and gradients match") == 7


@pytest.mark.parametrize("source", ["bias_act/bias_act.cu", "image_warp"])
def test_examples_go_through_nvrtc(opkiln, source):
    (library,) = opkiln.build(EXAMPLES / source, "--arch", "sm_80")
    assert (library["device_compiler"], library["archs"]) == ("nvrtc", ["sm_80"])
