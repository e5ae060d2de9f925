"""Tabs become a row of panels, each under its own label."""

from itertools import islice, takewhile

from turbohtml import Element

from ..dom import Dom, collapse_spaces, first_element

MAX_TABS = 50
TAB_LABEL = "data-tab-label"
RADIO_TABS = "input[type=radio] + label:has(+ div)"  # these already stand before their panels

_STRIPS = "[role=tablist], .nav-tabs, .tabbed-labels, .vp-code-group > .tabs, .tabs__nav, .tab-nav"
_TABS = "[role=tab], label, button, a"
_PANELS = "[role=tabpanel], .tab-pane, .tabbed-block, .vp-code-group > .blocks > *, .tab-panel"
_POINTERS = ("aria-controls", "data-bs-target", "data-target", "href")
_MAX_LEVELS_TO_PANELS = 4  # levels above the strip


def label_tabs(dom: Dom) -> None:
    strips = dom.select(_STRIPS)
    if not strips:
        return
    panels = dom.select(_PANELS)
    by_id = {f"#{panel.attr('id')}": panel for panel in panels}
    by_tab = {panel.attr("aria-labelledby") or "#": panel for panel in panels}
    first_within: dict[object, Element] = {}
    for panel in panels:
        for holder in islice(panel.ancestors, _MAX_LEVELS_TO_PANELS):
            first_within.setdefault(holder, panel)
    unlabelled = set(panels)
    for strip in strips:
        if next(islice(strip.iter_elements(), 10 * MAX_TABS, None), None):
            continue
        tabs = strip.select("[role=tab]") or strip.select(_TABS)
        pairs = [
            (tab, named) for tab in tabs if (named := _named_panel(tab, by_id) or by_tab.get(tab.attr("id") or ""))
        ]
        if not pairs:
            pairs = _pair_in_order(tabs, _panels_after(strip, first_within, unlabelled))
        for tab, panel in pairs:
            if panel in unlabelled:
                unlabelled.remove(panel)
                _move_label(tab, panel)


def _named_panel(tab: Element, by_id: dict[str, Element]) -> Element | None:
    return next((by_id[key] for name in _POINTERS if (key := f"#{(tab.attr(name) or '#').lstrip('#')}") in by_id), None)


def _panels_after(strip: Element, first_within: dict[object, Element], unlabelled: set[Element]) -> list[Element]:
    for holder in (strip, *islice(strip.ancestors, _MAX_LEVELS_TO_PANELS)):
        following = first_element(holder.next_siblings)
        first = following if following in unlabelled else first_within.get(following)
        if first:
            siblings = (node for node in islice(first.next_siblings, 4 * MAX_TABS) if isinstance(node, Element))
            return [panel for panel in (first, *takewhile(unlabelled.__contains__, siblings)) if panel in unlabelled]
    return []


def _pair_in_order(tabs: list[Element], panels: list[Element]) -> list[tuple[Element, Element]]:
    if len(tabs) == len(panels):
        return list(zip(tabs, panels, strict=True))
    selected = [tab for tab in tabs if tab.attr("aria-selected") == "true"]  # only its panel was sent
    return list(zip(selected, panels, strict=True)) if len(selected) == len(panels) == 1 else []


def _move_label(tab: Element, panel: Element) -> None:
    """The tab moves, and is not copied, so that hidden text inside it is still dropped later."""
    panel.attrs["role"] = "tabpanel"
    if not collapse_spaces(tab.text) or tab in panel.ancestors or panel.parent is None:
        return
    label = Element("p", {TAB_LABEL: ""})
    panel.insert_before(label)
    label.append(tab)
    tab.tag = "b"
    tab.attrs.clear()
