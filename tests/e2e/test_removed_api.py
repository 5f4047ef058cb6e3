"""What TensorFlow removed or does not ship: each is bridged with its old meaning, or is named."""

from pathlib import Path

from support import RUN_CASE

FOLDER = Path(__file__).parent / "removed_api"


def test_removed_apis_give_their_old_values(opkiln) -> None:
    [library] = opkiln.build(FOLDER / "removed_api.cc")
    done = opkiln.execute(opkiln.python, RUN_CASE, FOLDER, library["path"])
    assert done.stdout.split() == ["right"], done.stderr
    assert "opkiln: ThenBlasScal failed" in done.stderr
