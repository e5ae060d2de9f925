"""Mends the characters that fonts give wrongly: ticks and symbols in private code points, TeX's ligatures."""

import re
import unicodedata

from ....text.invisible import strip_invisible
from ...symbols import PRIVATE_SIGNS
from ..model import RIGHT_TO_LEFT, Font, is_right_to_left

_TEX_LIGATURES = {
    start + place: letters
    for start, ligatures in ((0x0B, ("ff", "fi", "fl", "ffi", "ffl")), (0x1B, ("ff", "fi", "fl", "ffi", "ffl")))
    for place, letters in enumerate(ligatures)
}
_CONTROL = re.compile(r"[\x00-\x1f]")
# Ligatures, the radicals that Chromium prints in place of the same Chinese characters, and Arabic shaped forms.
_COMPATIBILITY_FORM = re.compile("[\u2f00-\u2fd5\ufb00-\ufb06\ufb50-\ufdcf\ufe70-\ufefc]")
_RADICALS = str.maketrans(
    "⺠⻄⻅⻆⻉⻋⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻨⻩⻬⻮⻰⻳", "民西见角贝车长门青韦页风飞食马骨鬼鱼鸟麦黄齐齿龙龟"
)
_ACCENTS = dict(zip("¨´ˆ˜¸˚ˇ˘˙˝", "\u0308\u0301\u0302\u0303\u0327\u030a\u030c\u0306\u0307\u030b", strict=True))
_ACCENT_FIRST = re.compile(f"([{''.join(_ACCENTS)}])([A-Za-zı])")
_LEFT_TO_RIGHT = re.compile(r"[A-Za-z\d]+(?:[ .,:/-][A-Za-z\d]+)*")
_UNUSUAL = re.compile(f"[{RIGHT_TO_LEFT}\u2e80-\u2fd5\ud800-\ufefc\xad{''.join(_ACCENTS)}]")


def mend(text: str, font: Font, *, runs_right: bool) -> str:
    """`runs_right` says that the first glyph of the text stands left of the last."""
    if text.isprintable() and (text.isascii() or not _UNUSUAL.search(text)):
        return text
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # PDFium gives UTF-16 code units
    if runs_right and is_right_to_left(text):
        text = _LEFT_TO_RIGHT.sub(lambda found: found[0][::-1], text[::-1])
    name = font.name.lower().replace(" ", "").replace("-", "")
    if "wingdings" in name:
        text = text.translate(PRIVATE_SIGNS["wingdings 2" if "wingdings2" in name else "wingdings"])
    elif "symbol" in name:
        text = text.translate(PRIVATE_SIGNS["symbol"])
    elif not name:  # TeX's bitmap fonts
        text = text.translate(_TEX_LIGATURES)
    text = _CONTROL.sub("\ufffd", text.replace("\t", " "))  # a glyph that the font does not name
    text = _COMPATIBILITY_FORM.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text.translate(_RADICALS))
    text = _ACCENT_FIRST.sub(_accented, text)
    return strip_invisible(text.replace("\xad", "-"))  # a soft hyphen that is drawn is a hyphen


def _accented(found: re.Match[str]) -> str:
    """TeX draws an accent, and then the letter under it."""
    letter = unicodedata.normalize("NFC", found[2].replace("ı", "i") + _ACCENTS[found[1]])
    return letter if len(letter) == 1 else found[0]
