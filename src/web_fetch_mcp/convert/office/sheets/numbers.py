"""Excel's number formats (ECMA-376, part 1, 18.8.30).

A number is written as the sheet shows it, but never without its sign or rounded to zero. A date is always ISO 8601.
A format that is not understood gives the plain number.
"""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache, partial
from itertools import dropwhile

Formatter = Callable[[float], str]
_DATE, _TIME = "yyyy-mm-dd", "h:mm:ss"
# The formats that files only give a number for. From 27 they are Chinese, Japanese, Korean and Thai ones.
BUILT_IN = {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 18: "h:mm", 19: _TIME}
BUILT_IN |= {20: "h:mm", 21: _TIME, 22: f"{_DATE} h:mm", 32: "h:mm", 33: _TIME, 45: _TIME, 46: "[h]:mm:ss", 47: _TIME}
BUILT_IN |= dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0") | dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00")
BUILT_IN |= dict.fromkeys((*range(14, 18), *range(27, 32), 34, 35, 36, *range(50, 59), 71, 72, 73, 74, 77, 81), _DATE)

_TOKEN = re.compile(r'"[^"]*"?|[\\!_*].|\[[^\]]*\]|general|e[-+]0+|.', re.I | re.S)
_CURRENCY = re.compile(r"\[\$([^-\]]*)")
_DIGITS = ("0", "#", "?")
_PRECISIONS = {"0": "milliseconds", "s": "seconds", "h": "minutes"}  # of a time whose format has that letter
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)
_TWO_DIGITS = Context(prec=2, rounding=ROUND_HALF_UP)
MIN_DECIMAL = 1e-9  # a smaller number is written with an exponent
_MAX_DAYS = 2_958_465  # 9999-12-31


def plain(value: float) -> str:
    """With Excel's 15 digits, so that 0.1 + 0.2 is 0.3. Longer whole numbers are often ids, and keep every digit."""
    return str(int(value)) if value.is_integer() and abs(value) < 1e20 else f"{value:.15g}"


def formatter(code: str, is_1904: bool, *, exact: bool = False) -> Formatter:
    """`is_1904` is true where days count from 1904, as in old Mac files. `exact` turns rounding off."""
    tokens = _TOKEN.findall(code[:255])
    sections: list[list[str]] = [[]]
    for token in tokens:
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    letters = {token.lower() for token in sections[0]}
    if any(re.fullmatch(r"\[(?:h+|m+|s+)\]", token) for token in letters):
        return _duration
    # `e` is the year of an era, and `a` a weekday. After a digit, letters are a unit that lacks its quotes.
    first_placeholder = next((token for token in sections[0] if token in (*_DIGITS, *"ymdhseaYMDHS")), "0")
    if first_placeholder not in _DIGITS:
        precision = next((name for letter, name in _PRECISIONS.items() if letter in letters), "")
        has_date = bool(letters & {"y", "d"}) or not precision
        return partial(_moment, has_date, precision, is_1904)
    has_conditions = any(token.startswith(("[<", "[>", "[=")) for token in tokens)
    if has_conditions or "/" in tokens or code.lower() in ("", "general", "@"):
        return plain
    return partial(_number, [_Pattern(section, exact) for section in sections[:3]])


@lru_cache(4096)  # a column of dates has few different ones
def _moment(has_date: bool, precision: str, is_1904: bool, days: float) -> str:
    """`precision` is that of the time, or empty for a date alone."""
    if not 0 <= days < _MAX_DAYS - 1462:
        return plain(days)
    # Excel counts a 29 February 1900, which never was.
    epoch = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 31 if days < 60 else 30)
    moment = epoch + timedelta(seconds=round(days * 86_400, 3 if precision == "milliseconds" else 0))
    if not precision:
        return moment.date().isoformat()
    return moment.isoformat(" ", precision) if has_date else moment.time().isoformat(precision)


def _duration(days: float) -> str:
    minutes, seconds = divmod(round(abs(days) * 86_400), 60)
    return f"{'-' * (days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def _number(patterns: list["_Pattern"], value: float) -> str:
    """The patterns are for positive numbers, negative ones and zero."""
    if value == 0 and len(patterns) > 2:  # accountants show a dash
        return "0" if "-" in (zero := patterns[2].write(0)) else zero or "0"
    pattern = patterns[1] if value < 0 and len(patterns) > 1 else patterns[0]
    text = pattern.write(abs(value))
    if not any(map(str.isdigit, text)):
        return plain(value)
    if value >= 0:
        return text
    return f"-{text}" if pattern is patterns[0] else with_minus(text)


def with_minus(negative: str) -> str:
    """Red alone, or brackets, can mark a negative number. Both are easy to miss in text."""
    return negative if re.match(r"\D*[-−]", negative) else "-" + re.sub(r"[()-]", "", negative)


class _Pattern:
    """One section of a format, such as `"$"#,##0.00`."""

    def __init__(self, tokens: list[str], exact: bool) -> None:
        self._exact = exact
        places = [index for index, token in enumerate(tokens) if token in _DIGITS or token == "."]
        first, last = (places[0], places[-1] + 1) if places else (len(tokens), len(tokens))
        number, after = tokens[first:last], tokens[last:]
        point = number.index(".") if "." in number else len(number)
        self._before, self._after = ("".join(map(_literal, part)) for part in (tokens[:first], after))
        self._whole, fraction = number[:point], number[point + 1 :]
        self._is_grouped = "," in self._whole[:-1]
        self._min_whole = self._whole.count("0")
        self._has_inner_text = any(token not in (*_DIGITS, ",") for token in self._whole)
        self._min_decimals, self._decimals = fraction.count("0"), sum(token in _DIGITS for token in fraction)
        self._is_scientific = any(token[:2].lower() in ("e+", "e-") for token in after)
        thousands = len(after) - len(list(dropwhile(",".__eq__, after))) + (self._whole[-1:] == [","])
        self._shift = 2 * tokens.count("%") - 3 * thousands
        self._last_place = Decimal(1).scaleb(-self._decimals)
        self._has_digits = bool(places)

    def write(self, value: float) -> str:
        if not self._has_digits:
            return self._before.replace("\0", plain(value)).strip()
        if self._is_scientific:
            digits = f"{value:.{self._decimals}E}"
            digits = plain(value) if self._exact and float(digits) != value else digits
            return f"{self._before}{digits}{self._after}".strip()
        exact = Decimal(f"{value:.15g}" if value < 1e15 else value).scaleb(self._shift, _EXACT)
        shown = _EXACT.quantize(exact, self._last_place)
        if shown != exact and (self._exact or not shown):
            if self._has_inner_text or value < MIN_DECIMAL:
                return plain(value)
            shown = exact if self._exact else _TWO_DIGITS.plus(exact)
        whole, _, fraction = f"{shown:f}".partition(".")
        fraction = fraction.rstrip("0").ljust(self._min_decimals, "0")
        whole = whole.zfill(self._min_whole)
        if self._has_inner_text:
            whole = self._spread(whole)
        elif self._is_grouped:
            whole = f"{int(whole):,}"
        return f"{self._before}{whole}{'.' * bool(fraction)}{fraction}{self._after}".strip()

    def _spread(self, digits: str) -> str:
        """For text among the digits, as in `000-0000`, or `0!.0,` for units of ten thousand."""
        written = ""
        for token in reversed(self._whole):
            if token in _DIGITS:
                digits, written = digits[:-1], digits[-1:] + written
            else:
                written = _literal(token) + written
        return digits + written


def _literal(token: str) -> str:
    """What a token shows, other than digits. NUL stands for the plain number."""
    if token.lower() in ("general", "@"):
        return "\0"
    if token[0] == "[":
        return found[1] if (found := _CURRENCY.match(token)) else ""
    if token[0] in '"\\!':
        return token[1:].removesuffix('"' if token[0] == '"' else "")
    is_padding = token[0] in "_*"
    return "" if is_padding or token == "," or len(token) > 1 else token
