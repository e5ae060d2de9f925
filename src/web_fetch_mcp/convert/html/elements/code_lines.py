"""What highlighters add to the lines of a code block, whatever they call it: numbers, and the colours of a diff."""

import re
from collections import defaultdict
from itertools import islice, pairwise

from turbohtml import Element, Text

from ..dom import first_element

_NUMBER_TOKEN = re.compile(r"number(?!s)|literal|constant|\b(?:m[ifhob]?|il|dv|fl|lit|num|mtk\d+)\b")
_LINE_NUMBER = re.compile(r"line|gutter|select-none")
_CHANGED = "ins, del, [data-code-marker], [data-diff], :is([class*=add], [class*=ins], [class*=del], [class*=remov])"
_ADDED = re.compile(r"(?:^|[\s_-])(?:add|added|addition|ins|insert|inserted)(?:$|[\s_-])")
_REMOVED = re.compile(r"(?:^|[\s_-])(?:del|delete|deleted|deletion|remove|removed)(?:$|[\s_-])")
_LINE = "div, tr, td, li, .line, [class*=-line], [class*=line-], [data-line], [data-code-marker]"


def drop_line_numbers(block: Element) -> None:
    """Elements of one kind that open their lines and count up by one."""
    if not re.match(r"\s*\d", block.text):
        return
    by_kind = defaultdict(list)
    for element in block.iter_elements(("span", "div", "td", "a", "i", "em")):
        if len(element) == 1 and re.fullmatch(r"\s*\d{1,6}\s*", element.text):
            by_kind[element.tag, element.attr("class") or "", element.attr("style")].append(element)
    for (tag, name, style), elements in by_kind.items():
        numbers = [int(element.text) for element in elements]
        counts_up = len(numbers) > 1 and all(second == first + 1 for first, second in pairwise(numbers))
        # A highlighter also wraps the numbers that are data, and gives those no more than a colour.
        is_token = _NUMBER_TOKEN.search(name) and not _LINE_NUMBER.search(name)
        is_marked = name or tag != "span" or re.search("width|margin|padding", style or "")
        if counts_up and is_marked and not is_token and all(map(_opens_its_line, elements)):
            for element in elements:
                element.extract()


def _opens_its_line(element: Element) -> bool:
    before = element.previous_sibling
    if isinstance(before, Element):
        return before.tag in ("br", "td") or before.text.endswith("\n") or before.text.strip().isdecimal()
    return before is None or not before.text.rpartition("\n")[2].strip()


def drop_gutter_beside(block: Element) -> None:
    """A column just before the block, or before its wrapper, that has one number for each line."""
    for holder in (block, *islice(block.ancestors, 2)):
        if gutter := first_element(holder.previous_siblings):
            count = block.text.count("\n") + 1
            is_small = not next(islice(gutter.iter_elements(), 3 * count, None), None)
            if count > 1 and is_small and "".join(gutter.text.split()) == "".join(map(str, range(1, count + 1))):
                gutter.extract()
            return


def sign_changed_lines(block: Element) -> None:
    """Where only a colour tells the added lines from the removed ones, they get the signs of a diff."""
    signed: set[Element] = set()
    for line in block.select(_CHANGED):
        sign = _sign(line)
        if not sign or not signed.isdisjoint(line.ancestors) or not (line.matches(_LINE) or _fills_its_line(line)):
            continue
        signed.add(line)
        first = next((node for node in line.descendants if isinstance(node, Text) and node.data.strip("\n")), None)
        own_signs = (sign, "<", ">") if line.has_class("token") else (sign,)  # Prism also reads diff's normal format
        if first and not line.text.lstrip().startswith(own_signs):
            (first_element(line.select("td:last-child")) or line).insert(0, Text(sign))
    if signed:  # the other lines keep their place in the columns
        for line in block.select("[data-code-marker=' ']"):
            line.insert(0, Text(" "))


def _sign(line: Element) -> str:
    if (marker := line.attr("data-code-marker")) in ("+", "-"):
        return marker or ""
    name = f"{line.tag} {line.attr('class', '')} {line.attr('data-diff', '')}".lower()
    return "+" if _ADDED.search(name) else "-" if _REMOVED.search(name) else ""


def _fills_its_line(element: Element) -> bool:
    after = element.next_sibling
    ends_line = after is None or after.text.startswith("\n") or element.text.endswith("\n")
    is_alone = element.parent is not None and len(element.parent) == 1
    return ends_line and _opens_its_line(element) and not (is_alone and element.tag == "code")
