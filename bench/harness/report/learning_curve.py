"""Accuracy by the number of labelled texts, as an SVG line chart."""

import math
from typing import Sequence

from .chart import BAR_COLOR, CAPTION_COLOR, MARGIN, render_svg, render_text
from .table import CurvePoint

PLOT_LEFT = 70
PLOT_RIGHT = 470
PLOT_TOP = 56
PLOT_BOTTOM = 290
TICK_PERCENT = 5
LINE_HEIGHT = 20
SERIES_COLORS = (CAPTION_COLOR, BAR_COLOR, "#e08a00")


def render_learning_curve(points: Sequence[CurvePoint]) -> str:
    """Returns an SVG with a line per series. The label counts, at least two, have a log scale."""
    sizes = sorted({point.label_count for point in points})
    tick_positions = [100 * point.accuracy / TICK_PERCENT for point in points]
    low = TICK_PERCENT * math.floor(min(tick_positions))
    high = TICK_PERCENT * (math.floor(max(tick_positions)) + 1)

    def get_x(size: int) -> float:
        fraction = math.log(size / sizes[0]) / math.log(sizes[-1] / sizes[0])
        return PLOT_LEFT + fraction * (PLOT_RIGHT - PLOT_LEFT)

    def get_y(percent: float) -> float:
        return PLOT_BOTTOM - (percent - low) / (high - low) * (PLOT_BOTTOM - PLOT_TOP)

    title = "Mean accuracy by the number of labelled texts"
    elements = [render_text(MARGIN, MARGIN + 14, title, 'font-size="16" font-weight="600"')]
    for percent in range(low, high + 1, TICK_PERCENT):
        y = get_y(percent)
        elements += [
            f'<path d="M{PLOT_LEFT} {y:.1f}H{PLOT_RIGHT}" stroke="#d0d7de"/>',
            render_text(PLOT_LEFT - 12, y + 4, f"{percent}%", 'text-anchor="end"'),
        ]
    elements += [
        render_text(get_x(size), PLOT_BOTTOM + LINE_HEIGHT, f"{size:,}", 'text-anchor="middle"')
        for size in sizes
    ]
    all_series = list(dict.fromkeys(point.series for point in points))
    for index, (series, color) in enumerate(zip(all_series, SERIES_COLORS, strict=True)):
        vertices = [
            (get_x(point.label_count), get_y(100 * point.accuracy))
            for point in points
            if point.series == series
        ]
        path = "L".join(f"{x:.1f} {y:.1f}" for x, y in vertices)
        legend_y = PLOT_TOP + LINE_HEIGHT * (len(all_series) - index)
        elements += [
            f'<path d="M{path}" fill="none" stroke="{color}" stroke-width="2"/>',
            *(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4" fill="{color}"/>' for x, y in vertices),
            render_text(PLOT_RIGHT + MARGIN, legend_y, series, f'fill="{color}"'),
        ]
    return render_svg(title, PLOT_BOTTOM + LINE_HEIGHT + MARGIN, elements)
