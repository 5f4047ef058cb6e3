"""Write units.h: the systemd units as C strings, for `opkiln service install`.

usage: units.py SOCKET_UNIT SERVICE_UNIT OUTPUT
"""

import json
import sys
from pathlib import Path


def main(socket: Path, service: Path, output: Path) -> None:
    output.write_text(
        f"#define UNIT_SOCKET {json.dumps(socket.read_text())}\n"
        f"#define UNIT_SERVICE {json.dumps(service.read_text())}\n"
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
