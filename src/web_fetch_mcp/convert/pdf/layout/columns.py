"""Reading order: cuts a page into regions of one column each.

White space alone cannot tell two columns of text from two columns of a table. So a cut also needs the order of drawing
to run down one side first, or both sides to be plainly prose.
"""

from collections import Counter
from itertools import accumulate, pairwise
from operator import attrgetter
from statistics import median

from ..model import is_right_to_left
from .grids import Table
from .lines import Fragment

Item = Fragment | Table
_MAX_DEPTH = 8
_MIN_COLUMN = 8  # ems


def regions_of(items: list[Item], em: float, depth: int = 0) -> list[list[Item]]:
    cuts = [_cut(items, x, em) for x in _gutters(items, em)] if depth < _MAX_DEPTH else []
    # The best cut leaves the least outside its columns. Those parts are every third, from the first.
    parts = min(cuts, key=lambda cut: sum(map(len, cut[::3])), default=[items])
    if len(parts) == 1:
        return [items] if items else []
    return [region for part in parts for region in regions_of(part, em, depth + 1)]


def _cut(items: list[Item], x: float, em: float) -> list[list[Item]]:
    """In reading order: what stands above columns, the first column, the second, what stands below them, and so on."""
    parts: list[list[Item]] = [[]]
    for band in _bands(items, x, em):
        left, right = [item for item in band if item.right <= x], [item for item in band if item.left >= x]
        if len(left) + len(right) == len(band) and _are_columns(left, right, x, em):
            parts += [right, left, []] if _reads_leftwards(right) else [left, right, []]
        else:
            parts[-1] += band
    return parts


def _gutters(items: list[Item], em: float) -> list[float]:
    """Places just left of where several lines start."""
    margin = min((item.left for item in items), default=0) + _MIN_COLUMN * em
    starts = [item.left for item in items if item.left > margin and item.right - item.left > 4 * em]
    common = Counter(round(start / em) for start in starts).most_common(4)
    places = [min(x for x in starts if abs(x / em - step) < 0.8) - 0.2 * em for step, count in common if count >= 2]
    return sorted(places)


def _bands(items: list[Item], x: float, em: float) -> list[list[Item]]:
    """Stretches of the page from top to bottom. Each is wholly crossed by text at `x`, or nowhere."""
    bands: list[list[Item]] = []
    was_crossed = None
    for row in _rows(items):
        is_crossed = any(item.left < x < item.right for item in row)
        if is_crossed != was_crossed:
            bands.append([])
        bands[-1] += row
        was_crossed = is_crossed
    return [part for band in bands for part in _parts(band, x, em)]


def _rows(items: list[Item]) -> list[list[Item]]:
    rows: list[list[Item]] = []
    bottom = 0.0
    for item in sorted(items, key=_top):
        if not rows or _top(item) > bottom:
            rows.append([])
            bottom = _bottom(item)
        rows[-1].append(item)
        bottom = max(bottom, _bottom(item))
    return rows


def _parts(band: list[Item], x: float, em: float) -> list[list[Item]]:
    """Cuts a band at wide spaces where all above is drawn before all below, as under a row of authors."""
    first_below = list(accumulate((item.index for item in reversed(band)), min))[::-1]
    parts: list[list[Item]] = [[]]
    bottom, last_above, has_right = _bottom(band[0]), -1, False
    for item, first in zip(band, first_below, strict=True):
        if has_right and last_above < first and _top(item) - bottom > 2 * em:
            parts.append([])
            has_right = False
        parts[-1].append(item)
        bottom, last_above = max(bottom, _bottom(item)), max(last_above, item.index)
        has_right |= item.left >= x
    return parts


def _are_columns(left: list[Item], right: list[Item], x: float, em: float) -> bool:
    if not left or not right or len(left) + len(right) < 4:
        return False
    widths = [max(item.right for item in side) - min(item.left for item in side) for side in (left, right)]
    if min(widths) < 0.6 * _MIN_COLUMN * em:
        return False
    sides = [item.left >= x for item in sorted(left + right, key=attrgetter("index"))]
    crossings = sum(before != after for before, after in pairwise(sides))
    if crossings <= 1 + len(sides) // 25:
        are_long = all(_mostly_long(side, em) for side in (left, right))
        return are_long or not _pair_up(left, right)
    is_balanced = min(widths) > 0.75 * max(widths) and min(widths) > 12 * em
    return is_balanced and _is_prose(left, widths[0]) and _is_prose(right, widths[1])


def _mostly_long(side: list[Item], em: float) -> bool:
    """Whether most of the text is in long fragments."""
    widths = [item.right - item.left for item in side]
    return sum(width for width in widths if width > _MIN_COLUMN * em) > 0.5 * sum(widths)


def _pair_up(left: list[Item], right: list[Item]) -> bool:
    """Whether the two sides share their baselines, as labels and values do."""
    fewer, more = sorted(({round(item.y) for item in side} for side in (left, right)), key=len)
    return sum(not more.isdisjoint((y - 1, y, y + 1)) for y in fewer) >= 0.85 * len(fewer)


def _is_prose(side: list[Item], width: float) -> bool:
    lines = [item for item in side if isinstance(item, Fragment) and item.right - item.left > 0.75 * width]
    if len(lines) < 6 or 2 * sum(line.right - line.left for line in lines) < sum(i.right - i.left for i in side):
        return False
    mid_sentence = sum(not line.text[0].isupper() and not line.text[0].isdigit() for line in lines)
    pitch = median((below.y - above.y) / above.size for above, below in pairwise(sorted(lines, key=attrgetter("y"))))
    return mid_sentence > 0.5 * len(lines) and pitch < 2.2 and not lines[0].main.font.is_monospaced


def _reads_leftwards(side: list[Item]) -> bool:
    return is_right_to_left("".join(item.text for item in side[:5] if isinstance(item, Fragment)))


def _top(item: Item) -> float:
    return item.box.top if isinstance(item, Table) else item.y - 0.6 * item.size


def _bottom(item: Item) -> float:
    return item.box.bottom if isinstance(item, Table) else item.y
