"""What the preparers share: how text looks, and the marks that carry that through anydoc."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ....text.markdown import needs_no_sign, scripted
from ....text.wording import counted
from ...symbols import in_symbol_font

# Unicode's noncharacters: XML allows them, and no text uses them.
RAISED, LOWERED, END, SLIDE = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
_SCRIPT = re.compile(
    f"([{RAISED}{LOWERED}])([^{RAISED}{LOWERED}{END}]*+(?:{END}\\1[^{RAISED}{LOWERED}{END}]*+)*+){END}"
)
_LABELS_OF_PAGES = re.compile(r"(?:page|of|[第页共\W\d])*", re.I)


@dataclass(frozen=True, slots=True)
class Prepared:
    body: bytes
    notes: tuple[str, ...] = ()
    above: tuple[str, ...] = ()  # page headers
    below: tuple[str, ...] = ()  # page footers
    stand_ins: dict[int, str] = field(default_factory=dict)  # characters of the body that stand for other text


class Look(NamedTuple):
    hidden: bool = False
    script: str = ""  # RAISED or LOWERED
    font: str = ""

    def shown(self, text: str) -> str:
        if self.hidden or not text:
            return ""
        text = in_symbol_font(text, self.font)
        return f"{self.script}{text}{END}" if self.script else text


def struck(text: str) -> str:
    return text.replace(text.strip(), f"~~{text.strip()}~~", 1) if text.strip() else text


def script_of(offset: float) -> str:
    """The mark for text that stands this far above the line."""
    return RAISED if offset > 0 else LOWERED if offset < 0 else ""


def write_scripts(text: str) -> str:
    """As for web pages: `10^6`, `10^{-3}`, `H_{2}O`."""

    def written(found: re.Match[str]) -> str:
        spaced = found[2].replace(END + found[1], "")
        content, sign = spaced.strip(), "^" if found[1] == RAISED else "_"
        if not content or (sign == "^" and needs_no_sign(content)):
            return spaced
        after = spaced[len(spaced.rstrip()) :]
        return scripted(sign, content, after or text[found.end() : found.end() + 1]) + after

    return _SCRIPT.sub(written, text)


def margin_lines(label: str, texts: Iterable[str]) -> tuple[str, ...]:
    """Each different header or footer once, unless it is only a page number."""
    lines = dict.fromkeys(" ".join(text.split()) for text in texts)
    return tuple(f"{label}: {line}" for line in lines if not _LABELS_OF_PAGES.fullmatch(line))


def left_out(
    *, hidden_text: bool = False, changes: bool = False, comments: int = 0, slides: int = 0
) -> tuple[str, ...]:
    things = {
        "hidden text": hidden_text,
        counted(comments, "comment"): comments,
        counted(slides, "hidden slide"): slides,
    }
    names = ", ".join(name for name, is_present in things.items() if is_present)
    notes = {f"Left out: {names}.": names, "Tracked changes are shown as accepted.": changes}
    return tuple(note for note, applies in notes.items() if applies)
