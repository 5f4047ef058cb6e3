"""Write run_files.h: the Python package that `opkiln run` carries, as a C table.

usage: run_files.py CLIENT_PYTHON_FOLDER OUTPUT
"""

import sys
from pathlib import Path


def literal(path: Path) -> str:
    return "".join(f"\\{byte:o}" for byte in path.read_bytes())


def main(root: Path, output: Path) -> None:
    paths = sorted(path for path in root.glob("opkiln/**/*") if path.suffix in (".py", ".cc", ".h"))
    files = {str(path.relative_to(root)): path for path in paths}
    rows = "".join(f'    {{"{name}", "{literal(path)}"}},\n' for name, path in files.items())
    text = f"static const struct {{\n  const char *name, *text;\n}} kRunFiles[] = {{\n{rows}}};\n"
    if not output.exists() or output.read_text() != text:
        output.write_text(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
