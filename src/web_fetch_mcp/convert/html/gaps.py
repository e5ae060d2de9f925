"""Notes on what the text lacks, with the call that shows it: charts, closed tabs, empty tables, references."""

import re
from itertools import islice

from turbohtml import Element

from ...text.wording import counted, one_line
from .dom import Dom, first_element, has_more_text
from .elements.tabs import TAB_LABEL

_DRAWING = re.compile(r"\[(?:Chart: |Drawing\])")
_REFERENCES = ".references li, .ref-list li, .bibliography li, .ltx_biblist > li, [role=doc-bibliography] li"
_MAX_TABS = 50
_NODES_TO_PANEL = 200


class ClosedTabs:
    """Tabs whose panels a script makes on a click. Made after `label_tabs`, which takes the others out of the strip."""

    def __init__(self, dom: Dom) -> None:
        self._tabs: list[tuple[str, Element]] = []  # each with a panel of its group that has text
        for tab in dom.select(f"[role=tab]:not(a[href*='/']), [{TAB_LABEL}]")[:_MAX_TABS]:
            own_panel = first_element(tab.next_siblings) if tab.attr(TAB_LABEL) is not None else None
            if tab.text.strip() and not (own_panel and (_has_text(own_panel) or own_panel.select_one("img"))):
                nearby = (*islice(tab.following, _NODES_TO_PANEL), *tab.previous_siblings)
                panels = (node for node in nearby if isinstance(node, Element) and node.attr("role") == "tabpanel")
                if shown := next(filter(_has_text, panels), None):
                    self._tabs.append((one_line(tab.text, 40), shown))

    def note(self, dom: Dom) -> list[str]:
        """Only for groups that are in the text that stayed."""
        labels = dict.fromkeys(label for label, shown in self._tabs if dom.body in shown.ancestors and _has_text(shown))
        listed = one_line("; ".join(labels), 200)
        return [f"These tabs are not open: {listed}. web_fetch with `click` opens one."] if labels else []


class References:
    """The works that an article cites. Made before the main content is chosen, which often leaves them out."""

    def __init__(self, dom: Dom) -> None:
        self._entries = dom.select(_REFERENCES)

    def note(self, dom: Dom) -> list[str]:
        left_out = sum(dom.body not in entry.ancestors or not _has_text(entry) for entry in self._entries)
        if not left_out:
            return []
        return [f"Left out: {counted(left_out, 'reference')}; web_fetch with `mode: full` has them."]


def _has_text(element: Element) -> bool:
    return has_more_text(element, than=0)


def note_empty_tables(dom: Dom) -> list[str]:
    """For a page whose scripts have not run."""
    if any(not body.select_one("tr") for body in dom.select("thead + tbody")):
        return ["A table has no rows. If a script fills it, web_fetch with `useBrowser: true` shows them."]
    return []


def note_drawings(markdown: str) -> list[str]:
    return ["web_fetch with `mode: screenshot` shows the charts and drawings."] if _DRAWING.search(markdown) else []
