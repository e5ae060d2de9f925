"""Prepares a DOCX file."""

import re

from lxml import etree

from ...symbols import is_symbol_font
from ..package import Element, Package, attribute, local_name
from .code import CODE, TAB, is_code, is_code_style, is_monospaced
from .counting import mark_chinese_numbers
from .marks import LOWERED, RAISED, Look, Prepared, left_out, margin_lines

_OFF = ("0", "false", "off")
_SCRIPTS = {"superscript": RAISED, "subscript": LOWERED}
_MAX_STYLE_DEPTH = 20
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def prepare(body: bytes) -> Prepared:
    package = Package(body)
    main = package.main_part()
    text = _Text([style for part in package.related(main, "styles") for style in package.tree(part).iter("{*}style")])
    for part in (main, *package.related(main, "footnotes", "endnotes", "header", "footer")):
        text.rewrite(package.tree(part))
    for part in package.related(main, "numbering"):
        mark_chinese_numbers(package.tree(part))
    document = package.tree(main)
    text.mark_code(document)
    notes = left_out(
        hidden_text=text.has_hidden,
        changes=next(document.iter("{*}ins", "{*}del", "{*}moveTo"), None) is not None,
        comments=sum(len(package.tree(part)) for part in package.related(main, "comments")),
    )
    if document.find(".//{*}altChunk") is not None:
        notes += ("The document embeds other files as part of its text, and those are left out.",)
    headers, footers = (
        [_margin_text(package.tree(part)) for part in package.related(main, kind)] for kind in ("header", "footer")
    )
    return Prepared(
        package.rewritten(), notes, margin_lines("Page header", headers), margin_lines("Page footer", footers)
    )


class _Text:
    def __init__(self, styles: list[Element]) -> None:
        self._styles = {attribute(style, "styleId"): style for style in styles}
        self._looks: dict[tuple[str, str], Look] = {}
        self.has_hidden = False

    def rewrite(self, root: Element) -> None:
        w = root.tag.removesuffix(local_name(root))
        for ruby in list(root.iter(f"{w}ruby")):
            _unfold_ruby(ruby, w)
        for paragraph in self._paragraphs_to_rewrite(root, w):
            style = attribute(paragraph.find(f"{w}pPr/{w}pStyle"), "val")
            for run in list(paragraph.iter(f"{w}r")):
                # A text box has paragraphs of its own, inside a run.
                if run.getparent() is paragraph or next(run.iterancestors(f"{w}p"), None) is paragraph:
                    self._rewrite_run(run, self._look(style, next(run.iterchildren(f"{w}rPr"), None), w), w)

    def mark_code(self, root: Element) -> None:
        w = root.tag.removesuffix(local_name(root))
        named = {key for key, style in self._styles.items() if is_code_style(attribute(style.find("{*}name"), "val"))}
        styled = named | {key for key in self._styles if is_monospaced(self._look(key, None, w).font)}
        causes = [
            *(fonts for fonts in root.iter(f"{w}rFonts") if is_monospaced(fonts.get(f"{w}ascii", ""))),
            *(style for style in root.iter(f"{w}pStyle", f"{w}rStyle") if style.get(f"{w}val") in styled),
        ]
        candidates = {paragraph for cause in causes for paragraph in cause.iterancestors(f"{w}p")}
        follows_code = False
        for paragraph in list(root.iter(f"{w}p")) if candidates else ():
            if not follows_code and paragraph not in candidates:
                continue
            style = attribute(paragraph.find(f"{w}pPr/{w}pStyle"), "val")
            runs = (
                (_run_text(run, w), self._look(style, run.find(f"{w}rPr"), w).font) for run in paragraph.iter(f"{w}r")
            )
            holds_objects = next(paragraph.iter(f"{w}drawing", f"{w}pict", "{*}oMath"), None) is not None
            if follows_code := not holds_objects and (style in named or is_code(runs, follows_code)):
                for tab in paragraph.findall(f".//{w}r/{w}tab"):
                    _make_text(tab, TAB, w)
                paragraph.insert(len(paragraph.findall(f"{w}pPr")), _new_run(CODE, w))

    def _paragraphs_to_rewrite(self, root: Element, w: str) -> set[Element]:
        """Few have anything to change, and it is much faster to find those than to look at each run."""
        styled = {name for name in self._styles if self._look(name, None, w).shown("m") != "m"}
        causes = [
            *root.iter(*(w + name for name in ("vanish", "vertAlign", "sym", "noBreakHyphen", "ptab", "ffData"))),
            *(fonts for fonts in root.iter(f"{w}rFonts") if is_symbol_font(fonts.get(f"{w}ascii", ""))),
            *(style for style in root.iter(f"{w}pStyle", f"{w}rStyle") if style.get(f"{w}val") in styled),
        ]
        return {paragraph for cause in causes for paragraph in cause.iterancestors(f"{w}p")}

    def _look(self, paragraph_style: str, properties: Element | None, w: str) -> Look:
        own_style = None if properties is None else next(properties.iterchildren(f"{w}rStyle"), None)
        styles = (paragraph_style, attribute(own_style, "val"))
        if styles not in self._looks:
            look = Look()
            for style in (*self._lineage(styles[0]), *self._lineage(styles[1])):
                look = _with_properties(look, style.find("{*}rPr"), w)
            self._looks[styles] = look
        return _with_properties(self._looks[styles], properties, w)

    def _lineage(self, name: str) -> list[Element]:
        """The style, after those that it is based on."""
        styles: list[Element] = []
        while name in self._styles and len(styles) < _MAX_STYLE_DEPTH:
            styles.insert(0, self._styles[name])
            name = attribute(styles[0].find("{*}basedOn"), "val")
        return styles

    def _rewrite_run(self, run: Element, look: Look, w: str) -> None:
        if look.hidden:
            self.has_hidden |= any(text.text for text in run.iter(f"{w}t"))
            run[:] = list(run.iterchildren(f"{w}fldChar", f"{w}instrText"))  # fields must still open and close
            return
        for child in run:
            match local_name(child):
                case "t" if (shown := look.shown(child.text or "")) != child.text:
                    child.text = shown
                case "sym":
                    code = chr(int(attribute(child, "char") or "FFFD", 16))
                    _make_text(child, look._replace(font=attribute(child, "font")).shown(code), w)
                case "noBreakHyphen":
                    _make_text(child, look._replace(font="").shown("-"), w)
                case "ptab":
                    _make_text(child, " ", w)
                case "fldChar" if answer := _form_answer(child):
                    run.addprevious(_new_run(answer, w))


def _with_properties(look: Look, properties: Element | None, w: str) -> Look:
    for setting in () if properties is None else properties.iterchildren(f"{w}vanish", f"{w}vertAlign", f"{w}rFonts"):
        match local_name(setting):
            case "vanish":
                look = look._replace(hidden=setting.get(f"{w}val") not in _OFF)
            case "vertAlign":
                look = look._replace(script=_SCRIPTS.get(setting.get(f"{w}val", ""), ""))
            case "rFonts":
                look = Look(look.hidden, look.script, setting.get(f"{w}ascii", look.font))
    return look


def _form_answer(field: Element) -> str:
    """What a classic check box or drop-down list shows. The answer to a text field is ordinary text."""
    if (box := field.find("{*}ffData/{*}checkBox")) is not None:
        state = next(
            (found for name in ("checked", "default") if (found := box.find(f"{{*}}{name}")) is not None), None
        )
        return "☐" if state is None or attribute(state, "val") in _OFF else "☑"
    if (choices := field.find("{*}ffData/{*}ddList")) is not None:
        chosen = int(attribute(choices.find("{*}result"), "val") or attribute(choices.find("{*}default"), "val") or 0)
        return "".join(attribute(entry, "val") for entry in choices.findall("{*}listEntry")[chosen : chosen + 1])
    return ""


def _unfold_ruby(ruby: Element, w: str) -> None:
    """anydoc drops both the reading aid and the text under it."""
    base, reading = (
        "".join(text.text or "" for text in ruby.iterfind(f"{w}{part}//{w}t")) for part in ("rubyBase", "rt")
    )
    _make_text(ruby, f"{base}({reading})" if reading else base, w)


def _run_text(run: Element, w: str) -> str:
    return "".join(text.text or "" for text in run.iterchildren(f"{w}t"))


def _make_text(element: Element, text: str, w: str) -> None:
    element.clear()
    element.tag, element.text = f"{w}t", text
    element.set(_SPACE, "preserve")


def _new_run(text: str, w: str) -> Element:
    run = etree.Element(f"{w}r")
    _make_text(etree.SubElement(run, "text"), text, w)
    return run


def _margin_text(root: Element) -> str:
    """With a watermark's words. A page number is only that of the page where the file was saved, so it goes."""
    etree.strip_elements(root, "{*}Fallback", "{*}pPr")  # a second copy of each text box, and tab stops
    pieces: list[str] = []
    is_page_number = False
    for element in root.iter("{*}t", "{*}p", "{*}tab", "{*}br", "{*}instrText", "{*}fldSimple", "{*}textpath"):
        name = local_name(element)
        if name in ("instrText", "fldSimple"):
            is_page_number |= bool(re.search(r"\bPAGE\b", element.text or attribute(element, "instr"), re.I))
        elif name == "t" and is_page_number and (element.text or "").strip("- ").isalnum():
            pieces.append("#")
            is_page_number = False
        else:
            pieces.append(element.text or "" if name == "t" else f" {element.get('string', '')}")
    return "".join(pieces)
