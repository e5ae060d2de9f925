"""A query as keyword engines should get it. Quotes, `site:` and `-word` keep their usual meaning."""

import re

from .provider import Query

_MAX_SITE_OPERATORS = 5
# Engines take `-x` as "without x". These are far more often a command's option or a number: --force, -m, -xzf, -1.
_OPTION = re.compile(r"--\w.*|-(?:[a-z]{1,2}|[b-df-hj-np-tv-xz]+|\d.*|[a-z]\d+|[a-z][\w.-]*=.*)", re.I)
# After one of these commands, a whole word with one dash is an option too, as in `find -name`.
_COMMAND_WITH_WORD_OPTIONS = re.compile(
    r"(?<!\S)(?:find(?= [-./~$])|java(?= -(?:jar|version|class|[XD]))|go (?:build|run|test|vet)"
    r"|gcc|g\+\+|clang(?:\+\+)?|javac|keytool|ffmpeg|ffprobe|openssl|terraform|xcodebuild"
    r"|(?:get|set|new|remove|copy|invoke|select|start|stop|test)-[a-z]+(?= -)|powershell|pwsh)(?!\S)",
    re.I,
)
_WORD_OPTION = re.compile(r"-[a-z][\w.+-]*", re.I | re.A)
_PHRASE_OR_DASHED_WORD = re.compile(r'"[^"]*"|(?<!\S)-[^\s"]+')


def quote_options(text: str) -> str:
    command = _COMMAND_WITH_WORD_OPTIONS.search(text)

    def quoted(word: re.Match[str]) -> str:
        follows_command = command and word.start() > command.start()
        is_option = _OPTION.fullmatch(word[0]) or (follows_command and _WORD_OPTION.fullmatch(word[0]))
        return f'"{word[0]}"' if is_option else word[0]

    return _PHRASE_OR_DASHED_WORD.sub(quoted, text)


def keywords(query: Query) -> str:
    """With `site:`, so that the engine spends its results on the wanted domains."""
    text = quote_options(query.text)
    if not 0 < len(query.sites) <= _MAX_SITE_OPERATORS or re.search(r"(?<![\w-])site:", text):
        return text
    operators = " OR ".join(f"site:{name}" for name in query.sites)
    # OR binds more loosely than the spaces between words.
    return f"{text} ({operators})" if len(query.sites) > 1 else f"{text} {operators}"
