"""Prepares an RTF file."""

import re
from typing import NamedTuple

from ...symbols import is_symbol_font
from .code import CODE, TAB, is_code
from .marks import END, LOWERED, RAISED, Look, Prepared, left_out

_CHARACTER = r"\\'(?P<hex>[0-9a-fA-F]{2})|\\u(?P<code>-?\d+) ?|\\(?P<escaped>[\\{}])|\\[_~]"
_TOKEN = re.compile(
    rf"(?P<text>[\r\n]*+(?:[^\\{{}}\r\n]|{_CHARACTER})(?:[^\\{{}}]++|{re.sub(r'P<[a-z]+>', ':', _CHARACTER)})*+)"
    r"|\\(?P<word>[a-zA-Z]+|\*)(?P<number>-?\d{1,10})? ?|\\.|[{}]|[\r\n]++",
    re.S,
)
_FONT = re.compile(r"\\f(\d+)(?:\\[a-z]+-?\d* ?|\s|\{[^{}]*\})*+([\w -]+)[;{]")
# One character of a run. A Unicode escape is followed by a stand-in for old readers.
_SYMBOL = re.compile(r"\\u(-?\d+) ?(?:\\'..|[^\\])?|\\'(..)|\\?([^\r\n])")
_TAB = re.compile(r"^\\tab ?$|\t")
_NOT_TEXT = ("*", "fonttbl", "colortbl", "stylesheet", "info", "pict", "fldinst", "listtext", "pntext")
_MARGINS = [f"{margin}{pages}" for margin in ("header", "footer") for pages in ("", "l", "r", "f")]
_SCRIPTS = {"super": RAISED, "sub": LOWERED, "nosupersub": ""}


class _State(NamedTuple):
    look: Look = Look()
    is_deleted: bool = False
    is_text: bool = True
    is_margin: bool = False


def prepare(body: bytes) -> Prepared:
    source = body.decode("latin-1")  # one character for each byte, so that the rest is written back unchanged
    fonts = {number: name.strip() for number, name in reversed(_FONT.findall(source, 0, 200_000))}
    states, writer = [_State()], _Writer()
    has_hidden = has_changes = has_margins = False
    for token in _TOKEN.finditer(source):
        state, word = states[-1], token["word"]
        if token["text"] and state.is_text:
            has_hidden |= state.look.hidden
            has_margins |= state.is_margin and bool(token[0].strip(" \r\n-0123456789"))
            if not (state.is_deleted or state.look.hidden):
                writer.add_text(token[0], state.look)
            continue
        if word:
            has_changes |= word == "deleted"
            states[-1] = _after_word(state, word, token["number"] or "", fonts)
        elif token[0] == "{":
            states.append(state)
        elif token[0] == "}" and len(states) > 1:
            if len(states) == 2:
                writer.end_paragraph()  # the last one needs no mark
            states.pop()
        if state.is_text and (word in ("par", "cell") or token[0] in ("\\\n", "\\\r")):
            writer.end_paragraph()
        writer.add(token[0], is_tab=state.is_text and word == "tab")
    notes = left_out(hidden_text=has_hidden, changes=has_changes, comments=source.count("\\annotation"))
    if has_margins:
        notes += ("Page headers and footers are left out.",)
    return Prepared("".join(writer.pieces).encode("latin-1"), notes)


class _Writer:
    """Collects the new file. Only at a paragraph's end is it known whether that is code, and needs marks."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._runs: list[tuple[str, str]] = []  # the text and the font of each part of this paragraph
        self._places: list[int] = []  # of its text and its tabs, in `pieces`
        self._follows_code = False

    def add(self, piece: str, *, is_tab: bool) -> None:
        if is_tab:
            self._runs.append(("\t", ""))
            self._places.append(len(self.pieces))
        self.pieces.append(piece)

    def add_text(self, run: str, look: Look) -> None:
        self._runs.append((run.lstrip("\r\n"), look.font))
        self._places.append(len(self.pieces))
        self.pieces.append(_shown(run, look))

    def end_paragraph(self) -> None:
        self._follows_code = is_code(self._runs, self._follows_code)
        if self._follows_code:
            for place in self._places:
                self.pieces[place] = _TAB.sub(lambda _: _escaped(TAB), self.pieces[place])
            self.pieces.insert(self._places[0] if self._places else len(self.pieces), _escaped(CODE))
        self._runs, self._places = [], []


def _after_word(state: _State, word: str, number: str, fonts: dict[str, str]) -> _State:
    if word in _NOT_TEXT:
        return state._replace(is_text=False)
    if word in ("footnote", "shpinst"):  # these follow a `\*`, and yet hold text
        return _State()
    if word == "plain":
        return state._replace(look=Look(), is_deleted=False)
    if word in _MARGINS:
        return state._replace(is_margin=True)
    if word == "deleted":
        return state._replace(is_deleted=number != "0")
    if word == "v":
        return state._replace(look=state.look._replace(hidden=number != "0"))
    if word == "f":
        return state._replace(look=state.look._replace(font=fonts.get(number, "")))
    if word in _SCRIPTS:
        return state._replace(look=state.look._replace(script=_SCRIPTS[word]))
    return state


def _shown(run: str, look: Look) -> str:
    if is_symbol_font(look.font):
        codes = (
            int(code) % 0x10000 if code else int(byte, 16) if byte else ord(plain)
            for code, byte, plain in _SYMBOL.findall(run)
        )
        return _escaped(look.shown("".join(map(chr, codes))))
    return f"{_escaped(look.script)}{run}{_escaped(END)}" if look.script else run


def _escaped(text: str) -> str:
    return "{\\uc0" + "".join(f"\\u{ord(character)}" for character in text) + " }"
