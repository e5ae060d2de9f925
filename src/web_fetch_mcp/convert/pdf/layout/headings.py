"""Headings: the lines that bookmarks name, and those that stand out by their font or their number."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator

from ..model import Bookmark
from .blocks import Block
from .code import code_share
from .joining import Joiner
from .lines import LIST_MARKER, Line

_CHINESE = "[一二三四五六七八九十百]+"
_CHINESE_LABEL = rf"第 ?(?:\d+|{_CHINESE}) ?(?:[章节節篇]|部分)|附录 ?[A-Z]"
_LABEL = rf"(?i:chapter|part|appendix|section) +(?:\d+|[A-Z]+|[A-Z][a-z]+)\b|{_CHINESE_LABEL}"
_IS_LABEL = re.compile(rf"(?:{_LABEL})\.?")
_DECIMAL = r"(?:\d{1,2}|[A-Z])(?:\.\d{1,3})*\.? +|\d{1,2}(?:\.\d{1,2})+(?=[^\0-\u2fff])"
_NUMBER = re.compile(rf"(?:{_LABEL})[.:]? *|{_DECIMAL}|[IVX]+\.? +|{_CHINESE}、|（{_CHINESE}）")
# Headings that need no font of their own: `II. RESULTS`, `三、结论`.
_PLAIN_HEADING = re.compile(
    rf"(?:[IVX]+\.|\d{{1,2}}\.?) +[A-Z][A-Z ,&:-]{{3,}}|(?:{_CHINESE_LABEL}|{_CHINESE}、)[^，。；：]{{2,25}}"
)
_CAPTION = re.compile(r"(?:table|fig(?:ure|\.)|listing|algorithm|example|表|图) ?[\dIVX]", re.I)
_NOT_LETTERS = re.compile(r"[\W_]+")
_WORD = re.compile(r"[^\W\d_]{2}")
_MAX_LINES = 3
_MAX_LENGTH = 150
_MAX_BOOKMARKS = 200  # that are looked for on one page


def letters(text: str) -> str:
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKC", text).lower())


def without_number(title: str) -> str:
    return title[found.end() :] if (found := _NUMBER.match(title)) else title


def find_bookmarked(regions: list[list[Line]], bookmarks: list[Bookmark], em: float, joiner: Joiner) -> list[Block]:
    """A heading for each bookmark whose title is on this page."""
    if not bookmarks:
        return []
    starts: defaultdict[str, list[tuple[list[Line], int]]] = defaultdict(list)
    for lines in regions:
        for index, line in enumerate(lines):
            for start in {letters(line.text[:16])[:2], letters(without_number(line.text)[:16])[:2]}:
                starts[start].append((lines, index))
    headings: list[Block] = []
    taken: set[Line] = set()
    for bookmark in bookmarks[:_MAX_BOOKMARKS]:
        wanted = {letters(bookmark.title), letters(without_number(bookmark.title))} - {""}
        places = (place for title in wanted for place in starts[title[:2]])
        found = [match for lines, index in places for match in _matches(lines, index, wanted)]
        if found := [match for match in found if taken.isdisjoint(match)]:
            best = min(found, key=lambda match: _distance(match, bookmark, em))
            taken.update(best)
            text = joiner.join([" ".join(line.text.split()) for line in best])
            headings.append(Block("heading", text, best[0].y, best, level=bookmark.level, bookmark=bookmark))
    return headings


def _matches(lines: list[Line], index: int, wanted: set[str]) -> Iterator[list[Line]]:
    text = ""
    for end in range(index, min(index + _MAX_LINES, len(lines))):
        text = f"{text} {lines[end].text}".lstrip()
        forms = letters(text), letters(without_number(text))
        if not wanted.isdisjoint(forms):
            has_label = index > 0 and _IS_LABEL.fullmatch(lines[index - 1].text) and not _NUMBER.match(text)
            yield lines[index - bool(has_label) : end + 1]
        if not any(title.startswith(form) for title in wanted for form in forms):
            return


def _distance(match: list[Line], bookmark: Bookmark, em: float) -> tuple[bool, float]:
    """The title may also be in a header or a list of contents, where it is neither large nor at the bookmark."""
    is_plain = match[-1].size < 1.1 * em and not match[-1].is_bold
    return is_plain, abs(match[0].y - bookmark.y) if bookmark.y is not None else -match[-1].size


def mark_by_font(blocks: list[Block], em: float) -> None:
    """Makes headings of the paragraphs of one column that look like headings."""
    for index, block in enumerate(blocks):
        after = blocks[index + 1] if index + 1 < len(blocks) else None
        if block.kind == "paragraph" and _stands_out(block, after, em):
            block.kind, block.text = "heading", " ".join(block.text.split())
        if block.bookmark and index > 1:
            _demote_label(blocks[index - 2 : index])
    for index in range(len(blocks) - 1, 0, -1):
        above, block = blocks[index - 1], blocks[index]
        if _continues_heading(above, block):
            above.text += f" {block.text}"
            above.lines += blocks.pop(index).lines


def _demote_label(blocks: list[Block]) -> None:
    """Above a chapter's title, Sphinx sets `CHAPTER` and `THREE` on two large lines. They are no headings."""
    if _IS_LABEL.fullmatch(" ".join(block.text for block in blocks)):
        for block in blocks:
            block.kind = block.kind if block.bookmark else "paragraph"


def _continues_heading(above: Block, block: Block) -> bool:
    """Whether the block is the heading's second line, or the title after a label such as `Chapter 3`."""
    if above.kind != "heading" or block.kind not in ("heading", "paragraph") or above.bookmark or block.bookmark:
        return False
    if block.kind == "heading" and _IS_LABEL.fullmatch(above.text):
        return True
    last, line = above.lines[-1], block.lines[0]
    is_same_font = line.spans[0].font is last.spans[-1].font and line.size == last.size
    stands_out = last.is_bold or block.kind == "heading"
    is_next_line = block.is_tight and len(block.lines) == 1
    return is_same_font and stands_out and is_next_line and not _NUMBER.match(block.text)


def _stands_out(block: Block, after: Block | None, em: float) -> bool:
    text, line = block.text, block.lines[0]
    if len(text) > _MAX_LENGTH or len(block.lines) > _MAX_LINES or not _WORD.search(text) or _CAPTION.match(text):
        return False
    number = _NUMBER.match(text)
    if len(line.fragments) > 1 + bool(number) or text.endswith((",", ";", "，", "。", "；")):
        return False
    is_sentence = text.endswith((".", ":", "："))
    if line.size >= 1.14 * em:
        is_signature = code_share(line) > 0.5 and not line.is_bold
        introduces_code = is_sentence and after is not None and after.kind == "code" and not line.is_bold
        names_authors = not line.is_bold and line.size < 1.3 * em and (text.count(",") > 1 or "^" in text)
        return not (is_signature or introduces_code or names_authors or (is_sentence and len(text) > 60))
    if line.size < 0.75 * em or (is_sentence and not text.isupper()):
        return False
    if len(block.lines) == 1 and _PLAIN_HEADING.fullmatch(" ".join(text.split())):
        return True
    if block.is_tight:
        return False
    if all(each.is_bold for each in block.lines):
        is_marked = line.size > 1.05 * em or text.isupper()
        has_room = after is not None and (is_marked or not after.is_tight)
        stands_alone = has_room and len(block.lines) == 1 and line.size > 0.93 * em
        return bool(number) or (stands_alone and not LIST_MARKER.match(text))
    is_italic = all(span.font.is_italic for span in line.spans if len(span.text) > 4) and line.spans[-1].font.is_italic
    return bool(number) and is_italic and len(text) < 70


def assign_levels(headings: list[Block]) -> None:
    """A heading with no bookmark takes the level of bookmarks in its style, or else one below the larger styles."""
    votes: defaultdict[tuple[float, int], Counter[int]] = defaultdict(Counter)
    for heading in headings:
        votes[_style(heading)].update([heading.level] if heading.bookmark else [])
    uses = Counter(map(_style, headings))
    levels: dict[tuple[float, int], int] = {}
    level = 0
    for style in sorted(votes, reverse=True):
        if votes[style]:
            levels[style] = level = votes[style].most_common(1)[0][0]
        else:
            levels[style] = min(level + 1, 6)
            level += uses[style] > 1 or len(votes) <= 4  # the styles of a cover would use up the levels
    for heading in headings:
        heading.level = heading.level or levels[_style(heading)]


def _style(heading: Block) -> tuple[float, int]:
    """Larger is higher. At one size, bold and capitals are above plain, italic is below, and `2.1` is below `2`."""
    line = max(heading.lines, key=lambda line: len(line.text))
    number = re.match(r"\w+(?:\.\d+)+|（", heading.text)
    depth = max(1, number[0].count(".")) if number else 0
    is_capitals = line.text.isascii() and line.text[:20].isupper() and not number
    font = max(line.spans, key=lambda span: len(span.text)).font
    is_bold = font.is_bold or not line.text.isascii()  # Chinese is often made bold without a bold font
    return round(line.size * 2) / 2, 10 * (is_bold - font.is_italic) + 5 * is_capitals - depth
