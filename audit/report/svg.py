"""A drawing as inline SVG, for browsers."""

from html import escape

from audit.report.drawing import DASHES, PANEL, SIZE, Drawing, Pen, Point


def svg(drawing: Drawing) -> str:
    kind = "panel" if drawing.width == PANEL else "panel third"
    parts = [
        f'<svg class="{kind}" viewBox="0 0 {drawing.width:g} {drawing.height:g}" font-size="{SIZE}" '
        f'stroke-linecap="round" stroke-linejoin="round" role="img" aria-label="{escape(drawing.alt)}">'
    ]
    for pen, paths in drawing.paths.items():
        parts.append(f'<path {_paint(pen)} d="{"".join(map(_path, paths))}"/>')
    by_style: dict[str, list[str]] = {}
    for text in drawing.texts:
        style = f'fill="{text.colour}"' + f' text-anchor="{text.anchor}"' * (text.anchor != "start")
        style += f' font-size="{text.size:g}"' * (text.size != SIZE) + ' font-weight="600"' * text.bold
        style += f' class="{text.only}"' if text.only else ""
        by_style.setdefault(style, []).append(
            f'<text x="{text.x:.0f}" y="{text.y:.0f}">{escape(text.text, quote=False)}</text>'
        )
    parts += [f"<g {style}>{''.join(texts)}</g>" for style, texts in by_style.items()]
    return "".join(parts) + "</svg>"


def _paint(pen: Pen) -> str:
    if pen.width is None:
        return f'fill="{pen.colour}"'
    dashes = f' stroke-dasharray="{DASHES[0]} {DASHES[1]}"' if pen.dashed else ""
    return f'fill="none" stroke="{pen.colour}" stroke-width="{pen.width:g}"{dashes}'


def _path(points: list[Point]) -> str:
    last_x, last_y = points[0]
    steps = [f"M{last_x:g} {last_y:g}"]
    for x, y in points[1:]:
        across, down = round(x - last_x, 1), round(y - last_y, 1)
        steps.append(f"l{across:g} {down:g}" if across and down else f"v{down:g}" if down else f"h{across:g}")
        last_x, last_y = x, y
    return "".join(steps)
