"""Write run_files.h: the Python files that `opkiln run` puts on PYTHONPATH, as a C table.

usage: run_files.py CLIENT_PYTHON_FOLDER OUTPUT
"""

import sys
from pathlib import Path


def literal(path: Path) -> str:
    return "".join(f"\\{byte:o}" for byte in path.read_bytes())


def main(root: Path, output: Path) -> None:
    files = {f"opkiln/{path.name}": path for path in sorted(root.glob("opkiln/*.py"))}
    files["sitecustomize.py"] = root / "site" / "sitecustomize.py"
    rows = "".join(f'    {{"{name}", "{literal(path)}"}},\n' for name, path in files.items())
    text = f"static const struct {{\n  const char *name, *text;\n}} kRunFiles[] = {{\n{rows}}};\n"
    if not output.exists() or output.read_text() != text:
        output.write_text(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
