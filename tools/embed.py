"""Write the C table of the files that the daemon carries: headers, scripts and the trial op.

usage: embed.py SOURCE_ROOT OUTPUT
"""

import sys
from pathlib import Path


def main(root: Path, output: Path) -> None:
    include = root / "ops/include"
    files = {str(p.relative_to(include)): p for p in sorted(include.rglob("[!.]*")) if p.is_file()}
    files.update({p.name: p for p in sorted((root / "ops/tensorflow/trial").glob("*.*"))})
    for name in ("_facts.py", "_model_ops.py"):
        files[name] = root / "client/python/opkiln" / name
    lines = ['#include "ops/embedded.h"', "const Embedded kEmbedded[] = {"]
    for name, path in files.items():
        text = "".join(f"\\{byte:03o}" for byte in path.read_bytes())
        lines.append(f'{{"{name}", "{text}"}},')
    text = "\n".join([*lines, "{0}};\n"])
    if not output.exists() or output.read_text() != text:
        output.write_text(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
