"""Which links and images of the main content are worth their addresses. `mode: full` keeps them all."""

import re

from turbohtml import Element, Node

from ....text.wording import counted
from ..dom import BLOCK_TAGS, HEADINGS, Dom, text_size
from ..elements.widgets import EMBED

FREE_ADDRESS_LENGTH = 400  # characters of same-site addresses in running text that any page may have
MAX_ADDRESS_SHARE = 0.05  # of the text, for longer pages
ENTRY_SHARE = 0.6  # of its block, from which a link is an entry of a list, and not a word in a sentence
TEXT_FOR_PICTURES_TO_GO = 200  # characters; with less, the pictures are the content
MIN_PICTURES_FOR_NOTE = 3

_BLOCKS = ",".join(sorted(BLOCK_TAGS))
_HEADINGS = ",".join(HEADINGS)
_HOST = re.compile(r"https?://(?:www\.)?([^/]*)")
_SAYS_NOTHING = re.compile(
    r"\W*(?:(?:image|img|photo|picture|pic|screenshot|thumbnail|banner|logo|bild|alt|alt text|图片|图像"
    r"|在这里插入图片描述|enter image description here)[\W\d_]*"
    r"|.*\.(?:png|jpe?g|gif|webp|avif|svg)|[\d_ -]*|[\da-f-]{8,}|(?a:[a-z_]*+\d\w*[_-][\w-]*))",  # names of files
    re.IGNORECASE,
)


def thin_links(dom: Dom) -> list[str]:
    """Links to other sites and the entries of a listing keep their addresses. Returns a note if others lose theirs."""
    own_hosts = {found[1] for url in (dom.url, dom.base) if (found := _HOST.match(url))}
    in_text: dict[Element, str] = {}
    entries: dict[Element, str] = {}
    labelled: set[tuple[str, str]] = set()
    block_sizes: dict[Element | None, int] = {}
    last_target = ""
    for link in dom.select("a[href]"):
        reference, label = link.attr("href") or "", link.text.strip()
        target = "" if reference.startswith("#") else dom.resolve(reference)
        host = _HOST.match(target)
        if not (label and host and host[1] in own_hosts) or target.startswith(f"{dom.url}#"):
            continue
        if target == last_target or (target, label) in labelled:  # as in a title, and then "Read more"
            del link.attrs["href"]
            continue
        last_target = target
        labelled.add((target, label))
        if not link.closest(_HEADINGS) and not link.select_one(_HEADINGS):
            (entries if _is_entry(link, label, block_sizes) else in_text)[link] = target
    allowance = max(FREE_ADDRESS_LENGTH, MAX_ADDRESS_SHARE * text_size(dom.body)) if in_text else 0
    if sum(map(len, in_text.values())) <= allowance:
        return []
    is_encyclopaedia = len(in_text) > max(len(entries), 30)  # its lists and tables are linked as its prose is
    for link in [*in_text, *(entries if is_encyclopaedia else ())]:
        del link.attrs["href"]
    return ["Links within this site are given as words only; web_fetch with `mode: links` gives their addresses."]


def _is_entry(link: Element, label: str, block_sizes: dict[Element | None, int]) -> bool:
    block = link.closest(_BLOCKS) or link
    if block not in block_sizes:
        block_sizes[block] = text_size(block)
    size = text_size(link)
    opens_an_item = block.closest("li, dt, td") and label.startswith(next(block.stripped_strings, ""))
    beside = (link.previous_sibling, link.next_sibling)
    is_on_its_own_line = link.parent == block and block.tag != "p" and all(map(_ends_a_line, beside))
    return size >= ENTRY_SHARE * block_sizes[block] or bool(opens_an_item) or is_on_its_own_line


def _ends_a_line(node: Node | None) -> bool:
    is_element = isinstance(node, Element)
    return node is None or (is_element and node.matches(f"br, a, {_BLOCKS}")) or not re.search(r"\w", node.text[:40])


def thin_images(dom: Dom) -> list[str]:
    """Drops thumbnails, and the images that neither their `alt` nor a caption describes."""
    images = dom.select(f"img:not([{EMBED}])")
    if not images or text_size(dom.body) < TEXT_FOR_PICTURES_TO_GO:
        return []
    text = dom.body.text
    seen: set[str | None] = set()
    undescribed = 0
    for image in images:
        alt, figure = image.attr("alt") or "", image.closest("figure, .wp-caption")
        has_caption = figure and figure.text.strip()
        is_thumbnail = image.closest("a[href]:not([href*='.jp' i], [href*='.png' i], [href*='.webp' i])")
        repeats_the_text = len(alt) > 3 and len(images) < 1000 and alt in text and not has_caption
        says_nothing = _SAYS_NOTHING.fullmatch(alt) and not has_caption
        is_needless = says_nothing or repeats_the_text or (is_thumbnail and not has_caption)
        if is_needless or image.attr("src") in seen:
            undescribed += bool(says_nothing and not is_thumbnail)
            image.extract()
        seen.add(image.attr("src"))
    if undescribed < MIN_PICTURES_FOR_NOTE:
        return []
    return [
        f"{counted(undescribed, 'image')} without a description are left out; web_fetch with `mode: full` has them."
    ]
