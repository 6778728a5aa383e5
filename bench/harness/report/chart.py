"""Speed ratios as an SVG bar chart."""

import math
from html import escape
from typing import Sequence

from .table import Speedup

WIDTH = 720
MARGIN = 20
BAR_LEFT = 140
MAX_BAR_WIDTH = 510
ROW_HEIGHT = 22
BAR_HEIGHT = 14
TEXT_COLOR = "#1f2328"
CAPTION_COLOR = "#656d76"
BAR_COLOR = "#336791"


def render_bar_chart(speedups: Sequence[Speedup]) -> str:
    """Returns an SVG with bars grouped by task, on a linear scale, and a line at ratio 1."""
    unit_width = MAX_BAR_WIDTH / math.ceil(max(1.0, *(speedup.ratio for speedup in speedups)))
    baseline_x = BAR_LEFT + unit_width
    y = MARGIN + BAR_HEIGHT
    elements = [
        render_text(
            MARGIN, y, "Speed-up over the baseline, on one core", 'font-size="16" font-weight="600"'
        )
    ]
    for task in dict.fromkeys(speedup.task for speedup in speedups):
        y += ROW_HEIGHT + BAR_HEIGHT
        elements.append(render_text(MARGIN, y, task, 'font-weight="600"'))
        top = y + ROW_HEIGHT - BAR_HEIGHT
        for _, corpus, ratio in (speedup for speedup in speedups if speedup.task == task):
            y += ROW_HEIGHT
            elements += [
                render_text(BAR_LEFT - 8, y, corpus, 'text-anchor="end"'),
                f'<rect x="{BAR_LEFT}" y="{y - BAR_HEIGHT + 2}" width="{unit_width * ratio:.1f}"'
                f' height="{BAR_HEIGHT}" fill="{BAR_COLOR}"/>',
                render_text(BAR_LEFT + unit_width * max(ratio, 1) + 6, y, f"{ratio:.1f}x"),
            ]
        elements.append(
            f'<path d="M{baseline_x:.1f} {top}V{y + 5}" stroke="#e08a00" stroke-width="2"/>'
        )
    y += ROW_HEIGHT
    elements.append(
        render_text(
            baseline_x, y, "baseline speed", f'text-anchor="middle" fill="{CAPTION_COLOR}"'
        )
    )
    return render_svg("Speed-up of connotation over each baseline", y + MARGIN, elements)


def render_svg(title: str, height: int, elements: Sequence[str]) -> str:
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
            f' viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="13"'
            f' fill="{TEXT_COLOR}"'
            ' role="img">',
            f"<title>{escape(title)}</title>",
            '<rect width="100%" height="100%" fill="white"/>',
            *elements,
            "</svg>\n",
        ]
    )


def render_text(x: float, y: float, content: str, style: str = "") -> str:
    attributes = f'x="{x:.0f}" y="{y:.0f}" {style}'.strip()
    return f"<text {attributes}>{escape(content)}</text>"
