"""A benchmark's rows as a Markdown table and an SVG chart.

A row is (work, opkiln's seconds, the peer, its seconds, the ratio aimed at or None).
"""

import math

HEADING = "| Work | opkiln | Against | Its time | Ratio | Goal |\n|---|--:|---|--:|--:|---|"
TIMES = "\N{MULTIPLICATION SIGN}"


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 1e-6:.3g} µs"


def ratio(value):
    return f"{value:.0f}{TIMES}" if value >= 100 else f"{value:.3g}{TIMES}"


def table_row(work, own, peer, theirs, goal):
    verdict = f"{ratio(goal)}, {'reached' if theirs / own >= goal else 'missed'}" if goal else ""
    cells = (work, duration(own), peer, duration(theirs), ratio(theirs / own), verdict)
    return f"| {' | '.join(cells)} |"


def svg(rows):
    """A bar for each row's ratio on a logarithmic axis, with a tick at its goal."""
    left, decade, step = 250, 150, 26
    rows = [row for row in rows if row[4] and row[4] >= 1]
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="680" height="{step * len(rows) + 44}"'
        ' font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{left}" y="18">times as fast (logarithmic; a tick is the goal)</text>',
    ]
    for number, (work, own, _, theirs, goal) in enumerate(rows):
        y = 32 + step * number
        width = max(1, decade * math.log10(theirs / own))
        tick = left + decade * math.log10(goal)
        label = max(left + width, tick) + 8
        parts += [
            f'<text x="{left - 8}" y="{y + 14}" text-anchor="end">{work}</text>',
            f'<rect x="{left}" y="{y}" width="{width:.0f}" height="18" fill="#c8642a"/>',
            f'<rect x="{tick:.0f}" y="{y - 2}" width="2" height="22"/>',
            f'<text x="{label:.0f}" y="{y + 14}">{ratio(theirs / own)}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
