"""Word's Chinese list numbers, such as 第一条. anydoc writes digits, so those are marked and replaced afterwards."""

import re

from ..package import Element, attribute

_COUNTING, _STEMS, _FINANCIAL, _END = "\ufdd6", "\ufdd7", "\ufdd8", "\ufdd9"  # noncharacters, as in `marks`
_FORMATS = dict.fromkeys(
    (
        "chineseCounting",
        "chineseCountingThousand",
        "japaneseCounting",
        "taiwaneseCounting",
        "taiwaneseCountingThousand",
    ),
    _COUNTING,
) | {"ideographTraditional": _STEMS, "chineseLegalSimplified": _FINANCIAL}
_FINANCIAL_FORMS = str.maketrans("一二三四五六七八九十百千", "壹贰叁肆伍陆柒捌玖拾佰仟")
_MARKED = re.compile(rf"([{_COUNTING}{_STEMS}{_FINANCIAL}])(\w*){_END}")


def mark_chinese_numbers(numbering: Element) -> None:
    for definition in numbering:
        levels = list(definition.iter("{*}lvl"))
        formats = {
            int(attribute(level, "ilvl") or 0) + 1: attribute(level.find("{*}numFmt"), "val") for level in levels
        }
        marks = {f"%{number}": _FORMATS[name] for number, name in formats.items() if name in _FORMATS}
        for level in levels:
            pattern, legal = level.find("{*}lvlText"), level.find("{*}isLgl")
            is_all_digits = legal is not None and attribute(legal, "val") not in ("0", "false", "off")
            if pattern is not None and not is_all_digits:
                for key, text in pattern.items():
                    pieces = re.split(r"(%\d)", str(text))
                    pattern.set(
                        key, "".join(f"{marks[piece]}{piece}{_END}" if piece in marks else piece for piece in pieces)
                    )


def write_chinese_numbers(text: str) -> str:
    return _MARKED.sub(lambda found: _written(int(found[2]), found[1]) if found[2].isdecimal() else found[2], text)


def _written(number: int, mark: str) -> str:
    if mark == _STEMS and 1 <= number <= 10:
        return "甲乙丙丁戊己庚辛壬癸"[number - 1]
    if mark == _STEMS or not 0 < number < 10_000:
        return str(number)
    places = zip(map(int, f"{number:04}"), ("千", "百", "十", ""), strict=True)
    text = "".join("零一二三四五六七八九"[digit] + unit * bool(digit) for digit, unit in places)
    text = re.sub("零+", "零", text).strip("零")
    return text.translate(_FINANCIAL_FORMS) if mark == _FINANCIAL else re.sub("^一十", "十", text)
