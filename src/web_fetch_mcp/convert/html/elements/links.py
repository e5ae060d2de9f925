"""Links and images: where they lead, and which are worth their tokens."""

import re

from turbohtml import Element, Text

from ....text.invisible import strip_invisible
from ...addresses import lean_address
from ..dom import BLOCK_TAGS, HEADINGS, Dom, collapse_spaces, replace
from .widgets import EMBED

MAX_ICON_SIZE = 48  # pixels
MAX_ALT_LENGTH = 300

_LAZY_SOURCES = ("data-src", "data-original", "data-lazy-src", "data-actualsrc", "data-lazy", "data-url", "src")
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_DECORATION = re.compile(r"\b(?:icon|avatar|gravatar|spacer|pixel)\b", re.IGNORECASE)
_IMAGE_FILE = re.compile(r"\.(?:png|jpe?g|gif|webp|avif|svg)(?:\?|$)", re.IGNORECASE)
_NESTED_BRACKETS = re.compile(r"[^\[\]]*+(?:\[[^\[\]]*+\][^\[\]]*+)*+")


def list_links(dom: Dom) -> list[tuple[str, str]]:
    labels: dict[str, str] = {}
    for link in dom.select("a[href]"):
        target = dom.resolve(link.attr("href") or "")
        if target.startswith(("http://", "https://")) and not labels.get(target):
            image = link.select_one("img[alt]")
            label = " ".join(link.stripped_strings) if link.select_one("div, p, br") else link.text.strip()
            label = label or link.attr("aria-label") or link.attr("title") or (image and image.attr("alt")) or ""
            labels[target] = collapse_spaces(strip_invisible(label))
    return [(label, target) for target, label in labels.items()]


def settle_images(dom: Dom) -> None:
    """Leaves only images that say something, each with its real address in `src`."""
    for image in dom.select(f"img:not([{EMBED}])"):
        alt = collapse_spaces(strip_invisible(image.attr("alt") or ""))[:MAX_ALT_LENGTH]
        marks = image.attr("class") or ""
        if alt and ("emoji" in marks or "smil" in marks):
            replace(image, Text(alt))
        elif _is_icon(image):  # a tick in a table is its cell's whole content
            is_cell = isinstance(image.parent, Element) and image.parent.tag == "td" and len(alt) < 20
            replace(image, Text(alt if is_cell else ""))
        elif (source := _source(dom, image)) and (alt or not _is_thumbnail(image)):
            image.attrs.update(src=source, alt=alt)
        else:
            image.extract()


def _is_icon(image: Element) -> bool:
    sizes = [int(size) for name in ("width", "height") if (size := (image.attr(name) or "")[:6]).isdecimal()]
    is_lazy = image.attr("data-src") is not None  # the size may be the placeholder's
    is_small = bool(sizes) and max(sizes) <= MAX_ICON_SIZE and not is_lazy
    return is_small or bool(_DECORATION.search(image.attr("class") or ""))


def _is_thumbnail(image: Element) -> bool:
    link = image.closest("a[href]")
    return bool(link and not _IMAGE_FILE.search(link.attr("href") or ""))


def _source(dom: Dom, image: Element) -> str:
    for name in _LAZY_SOURCES:
        if (source := image.attr(name)) and not source.startswith("data:"):
            return _web_address(dom.resolve(source))
    holders = [image, *(picture.select("source") if (picture := image.closest("picture")) else [])]
    for holder in holders:
        for name in _SOURCE_SETS:
            if candidates := (holder.attr(name) or "").split():
                return _web_address(dom.resolve(candidates[0].rstrip(",")))
    return ""


def _web_address(url: str) -> str:
    return url if url.startswith(("http://", "https://")) else ""


def move_links_into_blocks(dom: Dom) -> None:
    """Markdown cannot link a whole card, so its heading, or else its first words, take the link."""
    for link in dom.select("a[href]"):
        if len(link) and next(link.iter_elements(BLOCK_TAGS), None):
            inner = Element("a", {"href": link.attr("href")})
            link.tag = "div"
            if heading := next(link.iter_elements(HEADINGS), None):
                heading.wrap_children(inner)
            elif text := next((n for n in link.descendants if isinstance(n, Text) and n.data.strip()), None):
                text.wrap(inner)


def write_link(dom: Dom, link: Element, label: str) -> str:
    reference = link.attr("href")
    if not reference or not label:
        return label
    target = reference if reference.startswith("#") and dom.base == dom.url else dom.resolve(reference)
    if target.startswith(dom.url + "#"):
        target = target[len(dom.url) :]
    if not target.startswith(("http://", "https://", "#", "mailto:", "tel:", "ftp:")) or target == "#":
        return label
    if label.startswith("![") and _IMAGE_FILE.search(target):  # only a larger copy
        return label
    if target.startswith("#") and label in ("#", "¶", "§", "🔗"):
        return ""
    if target.removeprefix("mailto:").rstrip("/") == label.rstrip("/"):
        return label
    return f"[{_label(collapse_spaces(label))}]({lean_address(target)})"


def write_image(image: Element, _: str) -> str:
    embed = image.attr(EMBED)
    label = strip_invisible(embed or image.attr("alt") or "").replace("\\", "").replace("[", "(").replace("]", ")")
    return f"{'' if embed else '!'}[{label}]({lean_address(image.attr('src') or '')})"


def _label(text: str) -> str:
    return text if _NESTED_BRACKETS.fullmatch(text) else text.replace("[", "\\[").replace("]", "\\]")
