"""From what is left of the tree to Markdown. The library lays out blocks and lists; the converters do the rest."""

import re
from collections.abc import Callable
from functools import partial

from turbohtml import Element, Markdown, Text

from ...document import Section
from ...text.cjk import UNSPACED
from ...text.invisible import strip_invisible
from ...text.markdown import fenced, needs_no_sign, scripted
from .css.cascade import Styles
from .dom import BLOCK_TAGS, HEADINGS, Dom, collapse_spaces
from .elements import inline, links, lists, marks, notes, tables
from .elements.definitions import SIGNATURE
from .elements.tabs import RADIO_TABS
from .sections import START_MARK, Outline

_BOLD, _ITALIC, _STRUCK = ("b", "strong"), ("i", "em"), ("del", "s", "strike")
_CODE = ("code", "kbd", "samp", "tt")
_INLINE_TO_THE_LIBRARY = ("center", "dialog", "fieldset", "form", "hgroup", "legend", "search")
_NEEDLESS_EMPHASIS = ":is(b, strong, h1, h2, h3, h4, h5, h6, th) :is(b, strong), :is(i, em) :is(i, em)"
_LATER_POSTS = "article + article, .post + .post, .comment + .comment, [itemprop$=Answer]"
_NO_ESCAPES = Markdown.Escaping(mode="none", asterisks=False, underscores=False)

# Opening and closing marks, so that the two halves of a word in bold are joined and not written `**a****b**`.
_PAIRS = {"**": ("\0b", "\0B"), "*": ("\0i", "\0I"), "~~": ("\0d", "\0D"), "`": ("\0t", "\0T")}
_WRAPPED_CJK = re.compile(rf"\n(?<=[{UNSPACED}]\n)\s*(?=[{UNSPACED}])")
_RULES = re.compile(r"\n---\n(?:\n---\n)+")
_WORD = re.compile(r"\w")
_CODE_ALONE = re.compile(r"\0t[^\0]*\0T")
_BLANK_LINE = r"[ >]*+\\?\n"
_EMPTY_ITEM = re.compile(r"\n([ >]*+)((?:[-*]|\d+[.)]) )(?=\n)(?:(?:\n[ >]*+(?=\n))*+(\n\1  +))?")
_BLANK_LINES = re.compile(rf"\n([ >]*+)\\?\n(?:{_BLANK_LINE})*+")
_FALSE_OPENING = re.compile(r"\n([ >]*+)(?=#{1,6}\s|```|~~~|-{3,}\n[^\n >])")


def render(dom: Dom, styles: Styles) -> tuple[str, tuple[Section, ...]]:
    """`links.settle_images` must have run."""
    inline.separate_words(dom, styles)
    _clean_text(dom.body)
    lists.settle_lists(dom, styles)
    notes.quote_callouts(dom)
    tables.dissolve_layout_tables(dom)
    links.move_links_into_blocks(dom)
    _settle_blocks(dom)
    _settle_emphasis(dom)
    outline = Outline(dom)
    marked = dom.body.to_markdown(Markdown(escaping=_NO_ESCAPES, converters=_converters(dom)))
    return outline.locate(_tidy(marked))


def _clean_text(root: Element) -> None:
    whole = root.text
    has_invisible, has_wrapped = len(strip_invisible(whole)) < len(whole), _WRAPPED_CJK.search(whole)
    if not (has_invisible or has_wrapped or "\xa0" in whole):
        return
    for node in root.descendants:
        if type(node) is Text and (has_invisible or has_wrapped or "\xa0" in node.data):
            data = strip_invisible(node.data) if has_invisible else node.data
            if has_wrapped and isinstance(node.parent, Element) and node.parent.tag != "pre":
                data = _WRAPPED_CJK.sub("", data)  # those scripts put no space where a line was wrapped
            node.data = data.replace("\xa0", " ")


def _settle_blocks(dom: Dom) -> None:
    for element in list(dom.body.iter_elements(_INLINE_TO_THE_LIBRARY)):
        element.tag = "div"
    for element in dom.select("[style*=white-space i]"):  # the library would put prose between fences
        del element.attrs["style"]
    for control in list(dom.body.iter_elements(("button", "label"))):  # only CSS puts a gap around them
        control.insert_before(Text(" "))
        control.insert_after(Text(" "))
    for term in dom.select(f"dt:not([{SIGNATURE}]), summary, {RADIO_TABS}"):
        if not term.select_one("a[href], code, b, strong, p, div, h1, h2, h3, h4, h5, h6, section"):
            term.wrap_children(Element("b"))
    for post in dom.select(_LATER_POSTS):  # their bylines may have gone, and voices must not run together
        post.insert_before(Element("hr"))


def _settle_emphasis(dom: Dom) -> None:
    dom.body.strip_tags(_NEEDLESS_EMPHASIS)
    for element in list(dom.body.iter_elements((*_BOLD, *_ITALIC, *_STRUCK, *_CODE, "sup", "sub", "a"))):
        if not len(element):
            continue
        first, last = element[0], element[-1]
        if first is last and type(first) is Text:
            if first.data.isspace():
                element.tag = "span"
        elif next(element.iter_elements(BLOCK_TAGS), None):
            element.tag = "div"
        elif element.tag in _CODE and first is last and isinstance(first, Element) and first.tag == "a":
            element.tag, first.tag = "a", "code"
            element.attrs["href"] = first.attr("href")
        else:
            for edge, move_out in ((first, element.insert_before), (last, element.insert_after)):
                if isinstance(edge, Element) and edge.tag == "br":
                    move_out(edge)


def _converters(dom: Dom) -> dict[str, Callable[[Element, str], str]]:
    table_writer = tables.TableWriter()
    return {
        **dict.fromkeys(_BOLD, partial(_emphasis, "**")),
        **dict.fromkeys(_ITALIC, partial(_emphasis, "*")),
        **dict.fromkeys(_STRUCK, partial(_emphasis, "~~")),
        **dict.fromkeys(_CODE, _inline_code),
        **dict.fromkeys(HEADINGS, _heading),
        **dict.fromkeys(("td", "th"), table_writer.cell),
        "table": table_writer.table,
        "a": partial(links.write_link, dom),
        "img": links.write_image,
        "pre": _code_block,
        "sup": partial(_script, "^"),
        "sub": partial(_script, "_"),
    }


def _emphasis(delimiter: str, _: Element, content: str) -> str:
    if not _WORD.search(content) or _CODE_ALONE.fullmatch(content) or "\n\\" in content:
        return content
    opening, closing = _PAIRS[delimiter]
    return f"{opening}{content}{closing}"


def _inline_code(element: Element, _: str) -> str:
    code = collapse_spaces(element.text)
    return marks.code_span(code) if "`" in code else code and f"\0t{code}\0T"


def _script(sign: str, element: Element, content: str) -> str:
    if not content or needs_no_sign(content):
        return content
    after = element.next_sibling
    return scripted(sign, content, after.data if isinstance(after, Text) else "")


def _heading(element: Element, content: str) -> str:
    text = collapse_spaces(marks.SECTION.sub("", content).replace("\\\n", " "))
    return f"{element.attr(START_MARK, '')}{'#' * int(element.tag[1])} {text}"


def _code_block(element: Element, _: str) -> str:
    code = element.text
    if not code.strip():
        return ""
    block = fenced(code, element.attr("lang") or "")
    return marks.CODE + block.replace("\n", f"{marks.CODE}\n{marks.CODE}") + marks.CODE


def _tidy(marked: str) -> str:
    text = f"\n{marked}\n".replace("  \n", "\n").replace(f"- {marks.OWN_LABEL}", "").replace(marks.OWN_LABEL, "")
    text = _EMPTY_ITEM.sub(lambda item: f"\n{item[1]}{item[2]}" if item[3] else "", text)
    text = _BLANK_LINES.sub(lambda blank: f"\n{blank[1].rstrip()}\n", text)
    text = _FALSE_OPENING.sub(r"\n\1\\", text)
    for delimiter, (opening, closing) in _PAIRS.items():
        if opening in text:
            text = text.replace(closing + opening, "").replace(opening, delimiter).replace(closing, delimiter)
    text = _RULES.sub("\n---\n", text).strip("\n")
    return text.removeprefix("---\n\n").removesuffix("\n\n---").replace(marks.CODE, "")
