"""The site's own explanation in the body of an HTTP error."""

import re
from http.client import responses

from ..document import Document, Source
from ..text.invisible import strip_invisible
from ..text.markdown import LINK_TARGET
from ..text.wording import one_line
from ..web.sniff import WHOLE_FILES
from .formats import ConvertOptions, convert, decode

_MAX_SIZE = 1000  # bytes
_TAIL_SIZE = 300  # a traceback ends with its error
_MAX_READ = 200_000


def reason_in(source: Source, status: int) -> str:
    """One line, or nothing if the body only repeats the status. Raises Wall or Unreadable as a page would."""
    is_crash = status >= 500
    if source.kind == "html":
        page = convert(source, ConvertOptions(full=is_crash, allow_login_page=status not in (401, 403)))
        text = LINK_TARGET.sub("", page.markdown) if isinstance(page, Document) else ""
        text = re.sub(r"^(?:#+ |```\w*$|---$)", "", text, flags=re.M)
    else:
        text = "" if source.kind in (*WHOLE_FILES, "gzip", "binary") else strip_invisible(decode(source))
    line = one_line(text, _MAX_READ).encode()
    status_or_punctuation = rf"{status}|{re.escape(responses.get(status, ''))}|\W"
    if not re.sub(status_or_punctuation, "", line.decode(), flags=re.I):
        return ""
    if len(line) <= _MAX_SIZE:
        return line.decode()
    if is_crash:
        return (line[: _MAX_SIZE - _TAIL_SIZE] + " […] ".encode() + line[-_TAIL_SIZE:]).decode(errors="ignore")
    return line[:_MAX_SIZE].decode(errors="ignore") + "…"
