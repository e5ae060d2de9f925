"""The definitions of a source file, as sections. The text stays exactly as it is.

There is no parser. Comments and strings are blanked, and a pattern finds the line on which a definition starts.
It ends only where both the indentation and the brackets say so. So a mistake gives too much text, not too little.
"""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import urlsplit

from ..document import Section
from ..retrieval.lines import line_label, with_line_feeds
from ..text.markdown import MAX_SECTIONS

_TOP_LEVEL = 7  # of a Section that is a definition
_MAX_LENGTH = 1_000_000  # characters; a longer file has no sections
_MAX_DEPTH = 20  # of definitions inside definitions
_MAX_LINE_LENGTH = 500  # a longer line is minified code or data, and starts no definition
_MAX_HEAD_LENGTH = 2000  # from the start of a definition to its opening brace

# Comments and strings. One that is never closed runs to the end of its line or of the text, so none is scanned twice.
_DOUBLE_QUOTED = r'"(?:[^"\\\n]++|\\.)*+"?'
_QUOTED = _DOUBLE_QUOTED + "|" + _DOUBLE_QUOTED.replace('"', "'")
_CHARACTER = r"'(?:[^'\\\n]|\\.[^'\n]{0,8})'"  # where a single quote has other uses, such as Rust's `'a`
_TRIPLE_QUOTED = "|".join(rf"{mark * 3}(?:[^\\{mark}]++|\\.|{mark}(?!{mark * 2}))*+{mark}{{0,3}}" for mark in "\"'")
_BACKTICKED = r"`(?:[^`\\]++|\\.)*+`?"
_SLASH_COMMENT = r"//[^\n]*+|/\*.*?(?:\*/|\Z)"
_HASH_COMMENT = r"#(?<![$\\{]#)[^\n]*+"
_HEREDOC = r"""<<[-~]?['"]?(?P<tag>[A-Z_]++)\b.*?(?:\n[ \t]*+(?P=tag)\b|\Z)"""

# The starts of definitions. The groups that match make up the name.
_WORDS = r"(?:[\w@]++(?:\([\w :]*+\))?[ \t]++){0,6}?"  # such as `pub(crate) async`
_GENERICS = r"(?:<(?:[^<>]|<[^<>]*+>)*+>)"
_PARAMETERS = r"\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)"
_TYPE = (
    rf"{_WORDS}(?:class|interface|struct|union|enum(?: class)?|trait|namespace|module) +"
    r"(?P<type>[\w$.]++)[^;=(){}]*+\{"
)
_FUNCTION = (  # as in C: a name, parameters and a body
    r"(?:[\w$.:<>,?*&@\[\] \t]*?[ \t*&>])??"
    r"(?!(?:if|for|foreach|while|switch|catch|using|lock|fixed|synchronized|function|return|constexpr)\b)"
    rf"(?<!new )(?P<function>[\w$~#]++(?:::~?\w++)*+){_GENERICS}?[ \t]*+{_PARAMETERS}\s*+"
    r"(?:(?::|(?<=\s)->|(?:const|noexcept|override|final|throws|where|async)\b)[^;{}]*+)?\{"
)
_FUNCTION_VALUE = (
    rf"{_WORDS}(?:[\w$]++\.)*+(?P<value>[\w$]++)(?:: [^=\n]++| *+)= *+(?:async *+)?"
    rf"(?:function\b|(?:{_GENERICS}?{_PARAMETERS}(?:: [^=\n]++)?|[\w$]++) *+=>)"
)
_WITH_KEYWORD = (
    rf"{_WORDS}(?:func|fn|fun|def|class|struct|enum(?: class)?|union|trait|interface|protocol|extension|object|type"
    rf"|mod|impl|macro_rules!) *+{_GENERICS}? *+(?<=[ >])(?:\((?:\w++ )?\*?(?P<owner>\w++)[^()]*+\) )?"  # Go's receiver
    r"(?:[^\n{(]+? for &?)?(?P<name>\w++(?:(?:\.|::)\w++)*+)"  # Rust's `impl Trait for Name`
)

_LINE = re.compile(r"^(?P<indent>[ \t]*+)(?P<code>\S.*+)?", re.M)
_CONTINUATION = re.compile(r"\{|(?:where|end|rescue|ensure|else|public:|protected:|private:)\s*$|rescue ")
_DECORATOR = r"@|#\["
_ABOVE_A_C_DEFINITION = r"@|\[|template\b|[\w\s*]+$"  # the last is a return type on a line of its own


class _Language(NamedTuple):
    blanked: str
    definition: str
    above: str = _DECORATOR  # lines that belong to the definition below them


_SCRIPT_DEFINITION = rf"{_WORDS}(?:function\*?|type) +(?P<name>[\w$]++)|{_TYPE}|{_FUNCTION_VALUE}|{_FUNCTION}"
_LANGUAGES = {
    "py pyi": _Language(f"#[^\n]*+|{_TRIPLE_QUOTED}|{_QUOTED}", r"(?:async +)?(?:def|class) +(?P<name>\w++)"),
    "rb": _Language(
        f"{_HASH_COMMENT}|{_HEREDOC}|{_QUOTED}", r"(?:def|class|module) +(?:self\.)?(?P<name>[\w:]++[?!=]?)"
    ),
    "sh bash zsh": _Language(
        f"{_HASH_COMMENT}|{_HEREDOC}|{_QUOTED}", r"(?:function +|(?=[\w:.-]++ *\(\)))(?P<name>[\w:.-]++)"
    ),
    "c h cc cpp cxx hh hpp cs java dart": _Language(
        rf"{_SLASH_COMMENT}|#(?:[^\\\n]++|\\.)*+|{_TRIPLE_QUOTED}|{_QUOTED}",
        f"{_TYPE}|{_FUNCTION}",
        _ABOVE_A_C_DEFINITION,
    ),
    "js mjs cjs jsx ts tsx php": _Language(f"{_SLASH_COMMENT}|{_BACKTICKED}|{_QUOTED}", _SCRIPT_DEFINITION),
    "go rs kt kts swift scala": _Language(
        f"{_SLASH_COMMENT}|`[^`]*+`?|{_TRIPLE_QUOTED}|{_DOUBLE_QUOTED}|{_CHARACTER}", _WITH_KEYWORD
    ),
}


@dataclass(slots=True)
class _Definition:
    name: str
    level: int
    indent: int
    brackets: int  # that were open before it
    start: int  # with the comments and decorators above it
    end: int = 0


def definition_sections(text: str, url: str) -> tuple[Section, ...]:
    """Each is named as in `Class.method`, and its anchor is its lines. There are none for other languages."""
    extension = PurePosixPath(urlsplit(url).path).suffix.lower().removeprefix(".")
    language = next((language for names, language in _LANGUAGES.items() if extension in names.split()), None)
    if not language or len(text) > _MAX_LENGTH:
        return ()
    text = with_line_feeds(text)
    sections = []
    line, counted_to = 1, 0
    for found in _definitions(text, language):
        line, counted_to = line + text.count("\n", counted_to, found.start), found.start
        lines = line_label(line, line + text.count("\n", found.start, found.end - 1))
        sections.append(Section(found.name, found.level, found.start, found.end, (lines,)))
    return tuple(sections)


def _definitions(text: str, language: _Language) -> list[_Definition]:
    code = re.sub(language.blanked, _blank, text, flags=re.S)
    pattern, above = re.compile(language.definition), re.compile(language.above)
    found: list[_Definition] = []
    still_open: list[_Definition] = []
    brackets = code_end = indent_above = 0
    lead: tuple[int, int] | None = None  # where the lines that go with the next one start, and their brackets
    for line in _LINE.finditer(code):
        start, indent, words = line.start(), len(line["indent"]), line["code"]
        if not words:
            comment = text[start : line.end()]
            lead = (lead or (start, brackets)) if comment.strip() else None
            if still_open and comment.strip() and comment[: still_open[-1].indent + 1].isspace():
                code_end = min(line.end() + 1, len(text))  # it may be the last line of a body
            continue
        while still_open and _ends_before(still_open[-1], words, indent, indent_above, brackets):
            still_open.pop().end = code_end
        has_room = len(found) <= MAX_SECTIONS and len(still_open) < _MAX_DEPTH and len(words) < _MAX_LINE_LENGTH
        if has_room and (head := pattern.match(code, start + indent, start + _MAX_HEAD_LENGTH)):
            name = ".".join([*(outer.name for outer in still_open[-1:]), *filter(None, head.groups())])
            still_open.append(_Definition(name, _TOP_LEVEL + len(still_open), indent, brackets, (lead or [start])[0]))
            found.append(still_open[-1])
            lead = None
        elif above.match(words):
            lead = lead or (start, brackets)
        elif lead and brackets <= lead[1]:  # or else it is the rest of a decorator
            lead = None
        brackets += sum(map(words.count, "([{")) - sum(map(words.count, ")]}"))
        code_end, indent_above = min(line.end() + 1, len(text)), indent
    for definition in still_open:
        definition.end = code_end
    return found


def _ends_before(definition: _Definition, line: str, indent: int, indent_above: int, brackets: int) -> bool:
    if indent > definition.indent or brackets > definition.brackets:
        return False
    closes_body = line[0] in ")]}" and indent_above > indent  # even if the count of brackets has gone wrong
    return indent < definition.indent or not (closes_body or _CONTINUATION.match(line))


def _blank(found: re.Match[str]) -> str:
    """Of the same length. A string becomes part of one line of code, so that its own lines end nothing."""
    is_comment = found[0].startswith(("#", "/"))
    return (" " if is_comment else '"') * len(found[0])
