"""Fonts that draw other characters than they store: in Symbol, `m` is μ."""

# Adobe's Symbol encoding, from 0x20 and from 0xA0.
_SYMBOL_LOW = " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"
_SYMBOL_HIGH = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ 〉∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"
# Of the picture fonts, only the signs that forms and lists use.
_WINGDINGS = {0x28: "☎", 0x2A: "✉", 0x4A: "☺", 0x4C: "☹", 0x6C: "●", 0x6E: "■", 0x6F: "☐", 0x70: "☐", 0x71: "☐"}
_WINGDINGS |= {0x72: "☐", 0x75: "◆", 0x78: "☒", 0x9F: "•", 0xA1: "○", 0xA4: "◉", 0xA7: "▪", 0xA8: "☐", 0xAB: "★"}
_WINGDINGS |= {0xD8: "➢", 0xDF: "←", 0xE0: "→", 0xE1: "↑", 0xE2: "↓", 0xE8: "→", 0xFB: "✗", 0xFC: "✓", 0xFD: "☒"}
_WINGDINGS |= {0xFE: "☑", 0x76: "❖", 0x20: " "}
_WINGDINGS_2 = {0x20: " ", 0x2A: "☐", 0x4F: "✗", 0x50: "✓", 0x51: "☒", 0x52: "☑", 0x53: "☒", 0x54: "☒", 0xA3: "☐"}
_FONTS = {
    "symbol": dict(enumerate(_SYMBOL_LOW, 0x20)) | dict(enumerate(_SYMBOL_HIGH, 0xA0)),
    "wingdings": _WINGDINGS,
    "wingdings 2": _WINGDINGS_2,
}
_PRIVATE = 0xF000  # files store a code either as it is, or added to this
_TABLES = {
    name: {start + code: signs.get(code, "\ufffd") for start in (0, _PRIVATE) for code in range(0x20, 0x100)}
    for name, signs in _FONTS.items()
}
# In a PDF the other codes have been translated already.
PRIVATE_SIGNS = {name: {_PRIVATE + code: sign for code, sign in signs.items()} for name, signs in _FONTS.items()}


def is_symbol_font(font: str) -> bool:
    return font.lower() in _TABLES


def in_symbol_font(text: str, font: str) -> str:
    """What the font shows for the text. A sign that is not known here becomes U+FFFD, and is not dropped."""
    return text.translate(_TABLES[font.lower()]) if is_symbol_font(font) else text
