"""Draws token counts as an SVG bar chart. It has its own background, so that it reads on light and dark pages."""

from html import escape

from contenders import OURS

WIDTH, MARGIN, LABEL_WIDTH, LONGEST_BAR, ROW = 640, 16, 170, 370, 20


def text(x, y, words, extra=""):
    return f'<text x="{x:.0f}" y="{y}" {extra}>{escape(words)}</text>'


def bar_chart(title, groups):
    """`groups` maps a heading to values by contender. Each group has its own linear scale, from zero."""
    shapes, y = [text(MARGIN, 28, title, 'font-size="15" font-weight="bold"')], 34
    for heading, values in groups.items():
        y += ROW + 6
        shapes.append(text(MARGIN, y, heading, 'font-weight="bold"'))
        for name, value in values.items():
            y += ROW
            left, length = MARGIN + LABEL_WIDTH, LONGEST_BAR * value / max(values.values())
            colour = "#d9480f" if name == OURS else "#adb5bd"
            shapes.append(text(MARGIN, y, name))
            shapes.append(f'<rect x="{left}" y="{y - 12}" width="{length:.1f}" height="15" fill="{colour}"/>')
            shapes.append(text(left + length + 6, y, f"{value:,}"))
    height = y + MARGIN + 2
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}"',
            '  role="img" font-family="Helvetica, Arial, sans-serif" font-size="13" fill="#212529">',
            f"<title>{escape(title)}</title>",
            f'<rect width="{WIDTH}" height="{height}" rx="6" fill="#fff"/>',
            *shapes,
            "</svg>\n",
        ]
    )
