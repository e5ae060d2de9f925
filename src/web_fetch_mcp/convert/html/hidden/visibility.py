"""Leaves in the tree what a reader sees, or can bring into view, and nothing else."""

import re
from itertools import accumulate, islice

from turbohtml import Element, Text, parse_fragment

from ..css.cascade import Styles
from ..dom import WITHOUT_TEXT, Dom, classes_in, neighbours, replace, text_size, unwrap
from .css import hidden_boxes, unreadable_text
from .panels import Panels

LITTLE_TEXT = 400  # characters; a page that shows less, links apart, is waiting for its script to show the rest
MAX_NUMBER_LENGTH = 24
MAX_ICON_NAME_LENGTH = 14  # a word for screen readers that is alone in its cell stands for a tick or a cross

_NEVER_READ = "script, style, template, noscript, noembed, noframes, title:not(svg > *), desc, rp"
_HIDDEN_ATTRIBUTES = "[hidden]:not([hidden=until-found]), dialog:not([open]), [popover]"
_FOR_SCREEN_READERS = (
    ".sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text, .screen-reader-only, .u-visually-hidden,"
    ".element-invisible, .show-for-sr, .a-offscreen, .offscreen, .assistive-text"
)
_HIDDEN_CLASSES = ".hidden, .d-none, .is-hidden, .invisible, .hide, .u-hidden, .display-none"
# Tailwind's `hidden md:block` and Bootstrap's `d-none d-md-block` show in a wider window.
_SHOWN_SOMETIMES = re.compile(r":!?(?:block|flex|grid|inline|table|contents|visible)|\bd-(?:sm|md|lg|xx?l)-(?!none)")
_DIGITS = re.compile(r"\d")
_ARTICLE_PARTS = ("p", "br", "li", "section", "h1", "h2")
_STREAMED = re.compile(r'\$R[CS]\("([^"]+)","([^"]+)"')


def unfold(dom: Dom) -> None:
    """Puts in place what the browser would: shadow trees, frames, and the parts that React streams after the frame."""
    for template in dom.select("template[shadowrootmode]"):
        template.insert_before(*[node for fragment in template for node in fragment])
    for frame in dom.select("frame[src]"):  # other pages, which can at least be named
        label = frame.attr("title") or frame.attr("name") or dom.resolve(frame.attr("src") or "")
        replace(frame, Element("p", None, [Element("a", {"href": frame.attr("src")}, [Text(label)])]))
    parts = {part.attr("id"): part for part in dom.select("div[hidden][id*='S:'], template[id*=':']")}
    if not parts:
        return
    for script in dom.select("script"):
        for pair in _STREAMED.findall(script.text):
            slot, content = (parts.pop(name, None) for name in sorted(pair, key=lambda name: "S:" in name))
            if slot and content and content not in slot.ancestors and slot not in content.ancestors:
                _remove_placeholder(slot)
                del content.attrs["hidden"]
                replace(slot, content)
                unwrap(content)
    for part in parts.values():  # their scripts may have been cut off with the end of the download
        if re.fullmatch(r"S:[\da-f]+", part.attr("id") or "") and dom.body.select_one("template[id^='B:']"):
            part.attrs.pop("hidden", None)


def _remove_placeholder(slot: Element) -> None:
    """The "Loading" that stands between a slot and the comment that closes it."""
    if "B:" in (slot.attr("id") or ""):
        while (node := slot.next_sibling) and node.html != "<!--/$-->":
            node.extract()


def drop_unseen(dom: Dom, styles: Styles, *, rendered: bool = False) -> None:
    """`rendered` means that a browser has applied the styles, and put `hidden` on what they hide."""
    panels = Panels(dom, styles)
    hidden = dict.fromkeys(dom.select(_HIDDEN_ATTRIBUTES), "")
    if not rendered:
        hidden |= {e: "" for e in dom.select(_HIDDEN_CLASSES) if not _SHOWN_SOMETIMES.search(e.attr("class") or "")}
        hidden |= hidden_boxes(styles)
        for text in list(unreadable_text(styles)):
            text.data = " "
    fallbacks = _use_fallbacks(dom)
    for label in dom.select(_FOR_SCREEN_READERS):
        if _stands_for_a_drawing(label):
            hidden.pop(label, None)
        elif not rendered:
            label.extract()
    dom.body.remove(_NEVER_READ)
    _drop_hidden(dom, hidden, panels, may_reveal=panels.has_scripts and not rendered)
    if fallbacks and _shows_little(dom):
        _show_fallback(dom, max(fallbacks, key=len))


def _use_fallbacks(dom: Dom) -> list[str]:
    """Puts real images in place of their placeholders. Returns the HTML of each <noscript> that has paragraphs."""
    pages = []
    for fallback in dom.select("noscript"):
        html, image = fallback.text, fallback.previous_sibling
        is_placeholder = isinstance(image, Element) and image.matches("img[src^='data:']:not([data-src])")
        if image and is_placeholder and (real := parse_fragment(html).select_one("img")):
            replace(image, real)
        elif "<p" in html:
            pages.append(html)
    return pages


def _stands_for_a_drawing(label: Element) -> bool:
    """A label for screen readers that names the icon in a cell, or spells a number that is drawn in pieces."""
    text = label.text.strip()
    if len(text) <= MAX_ICON_NAME_LENGTH and (cell := label.closest("td")) and cell.text.strip() == text:
        return True
    digits = _DIGITS.findall(text) if len(text) <= MAX_NUMBER_LENGTH else []
    for drawn in neighbours(label) if digits else ():
        if drawn and drawn.attr("aria-hidden") == "true" and _DIGITS.findall(drawn.text) in (digits, []):
            drawn.extract()
            return True
    return False


def _drop_hidden(dom: Dom, hidden: dict[Element, str], panels: Panels, may_reveal: bool) -> None:
    holes = []
    for element, cause in [pair for pair in hidden.items() if not panels.can_open(*pair)]:
        if element.tag in ("td", "th") and cause not in ("", "display"):
            element.clear()  # it still takes up its column
        elif may_reveal and len(list(islice(element.iter_elements(_ARTICLE_PARTS), 2))) == 2:
            holes.append((Element("template"), element))
            replace(element, holes[-1][0])
        else:
            element.extract()
    if holes and _shows_little(dom):
        # WeChat, and pages that hide everything until their fonts or scripts load. Only the one article comes back.
        hole, article = max(holes, key=lambda pair: _prose_size(pair[1]))
        if _prose_size(article) > 2 * _prose_size(dom.body):
            replace(hole, article)


def _shows_little(dom: Dom) -> bool:
    paragraphs = accumulate(map(_prose_size, dom.body.iter_elements("p")))  # most pages are settled by a few of these
    return not any(size > LITTLE_TEXT for size in paragraphs) and _prose_size(dom.body) < LITTLE_TEXT


def _prose_size(element: Element) -> int:
    return text_size(element) - sum(map(text_size, element.select("a[href]")))


def _show_fallback(dom: Dom, html: str) -> None:
    """Forums such as Discourse send the whole page in <noscript>, for readers like this one."""
    holder = parse_fragment(html).remove(f"{_NEVER_READ}, {WITHOUT_TEXT}")
    if text_size(holder) > LITTLE_TEXT:
        dom.classes |= classes_in(holder)
        dom.body.append(holder)
        drop_unseen(dom, Styles(dom))
