"""The one tokenizer: text to search terms, for excerpts and the library alike."""

import re
import unicodedata
from itertools import islice

import Stemmer

from ..text.cjk import CJK_LETTERS
from ..text.markdown import LINK_TARGET

_CJK_RUN = re.compile(f"[{CJK_LETTERS}]+")
_LETTER = rf"(?:[^\W{CJK_LETTERS}]|[\u0300-\u036f\u0900-\u0e7f])"  # with the vowel signs that \w leaves out
_TOKEN = re.compile(
    rf"(?P<name>(?:(?<![\w-])--?)?{_LETTER}++(?:(?:[.-]|::){_LETTER}++)*+(?:\+\+|#)?)|[-+<>=!?#@&|~^%:*/]{{2,4}}"
)
_SEPARATORS = re.compile(r"[._:+#-]+")
_CAMEL_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_MARKUP = re.compile(r"\*+|#+|[-:|]+|://|~~+|={4}")
_ESCAPE = re.compile(r"\\(?=[^\w\s]|_)")
_MAX_NAME_LENGTH = 80
_MAX_QUERY_TERMS = 200
_SINGLE_CHARACTER_WEIGHT = 0.4  # in Chinese, a pair of characters says more
_MAX_CACHED_CHUNKS, _MAX_CACHED_LENGTH = 30_000, 60
_stem = Stemmer.Stemmer("english", 0).stemWord

# Stop words. They are dropped from queries, but stay in the index, since a query may have no other words.
_ENGLISH_STOP_WORDS = (
    "a about am an and any are as at be been by can could did do does for from had has have how i if in into is "
    "it its many me much my of on or s should so than that the their them then there these they this to was we "
    "were what when where which who whom whose why will with would you your"
)
_STOP_TERMS = frozenset(map(_stem, _ENGLISH_STOP_WORDS.split()))
_CJK_STOP_WORDS = re.compile(
    "什么时候|为什么|是什么|怎么样|什么|怎么|怎样|如何|哪些|哪个|哪里|哪一|多少|是否|请问|[哪谁吗呢]"
)


def terms(text: str) -> str:
    """The terms of a text, with spaces between."""
    text = normalised(text)
    if not text.isascii() and (runs := _CJK_RUN.findall(text)):
        return " ".join([*map(_cjk_terms, runs), *map(_chunk_terms, _CJK_RUN.sub(" ", text).split())])
    return " ".join(map(_chunk_terms, text.split()))


def normalised(text: str) -> str:
    """Without the addresses of links, and with one form for each character."""
    return unicodedata.normalize("NFKC", LINK_TARGET.sub(" ", text) if "](" in text else text)


def query_terms(query: str) -> dict[str, float]:
    """The terms of a query, in order, with their weights."""
    weights: dict[str, float] = {}
    for word in _CJK_RUN.sub(r" \g<0> ", _CJK_STOP_WORDS.sub(" ", unicodedata.normalize("NFKC", query))).split():
        found = [term for term in terms(word).split() if term not in _STOP_TERMS]
        for term in found:
            if _CJK_RUN.match(word):
                weight = _SINGLE_CHARACTER_WEIGHT if len(term) == 1 and len(word) > 1 else 1
            else:
                weight = 1 / len(set(found))  # the terms of one identifier share one weight
            weights[term] = max(weight, weights.get(term, 0))
    return dict(islice(weights.items(), _MAX_QUERY_TERMS)) or dict.fromkeys(terms(query).split(), 1)


def _cjk_terms(run: str) -> str:
    """Words are not marked in these scripts, so every character and every pair is a term."""
    return " ".join([*run, *map(str.__add__, run, run[1:])])


class _ChunkTerms(dict[str, str]):
    """The terms of each run of non-spaces. Most have been seen before, and then cost one look-up."""

    def __missing__(self, chunk: str) -> str:
        word = chunk.strip(".,;()[]\"'*`“”")
        is_plain = word.isalpha() and word[1:].islower() and len(word) <= _MAX_NAME_LENGTH
        found = _stem(word.lower()) if is_plain else _mixed_terms(chunk)
        if len(self) > _MAX_CACHED_CHUNKS:
            self.clear()
        if len(chunk) < _MAX_CACHED_LENGTH:
            self[chunk] = found
        return found


_chunk_terms = _ChunkTerms().__getitem__


def _mixed_terms(chunk: str) -> str:
    found: list[str] = []
    for token in _TOKEN.finditer(_ESCAPE.sub("", chunk) if "\\" in chunk else chunk):
        whole = token[0]
        if not token["name"]:
            is_operator = whole in ("||", "::") or not _MARKUP.fullmatch(whole)
            found += [whole] if is_operator else []
        elif len(whole) <= _MAX_NAME_LENGTH:
            found += _name_terms(whole)
    return " ".join(found)


def _name_terms(name: str) -> list[str]:
    """An identifier is found whole, by its dotted tails and by each of its words."""
    if name.isdecimal():
        return [name]
    pieces = [piece for piece in _SEPARATORS.split(name) if piece]
    words = [_stem(piece.lower()) for piece in pieces]
    for piece in pieces:
        if piece.isascii() and not piece[1:].islower() and len(parts := _CAMEL_PARTS.findall(piece)) > 1:
            words += [_stem(part.lower()) for part in parts if len(part) > 1]
    if pieces == [name]:
        return words
    dotted = name.lower().replace("::", ".").split(".")
    wholes = {".".join(dotted[start:]) for start in range(min(len(dotted), 4))} | set(dotted)
    return [*words, *sorted(whole for whole in wholes if not whole.isalnum())]
