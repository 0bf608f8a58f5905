"""HTML as a tree of elements, so that every string is escaped, once, when the page is written."""

from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element

Content = Element | str


def tag(name: str, /, *children: Content, **attributes: str) -> Element:
    """`class_` stands for the attribute `class`."""
    element = Element(name, {key.rstrip("_"): value for key, value in attributes.items()})
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + child
        else:
            element.text = (element.text or "") + child
    return element


def table(
    caption: str, header: Sequence[str], rows: Iterable[Sequence[Content]], names: int = 1
) -> Element:
    """The first `names` columns are text, and the others are figures."""

    def line(kind: str, cells: Sequence[Content]) -> Element:
        styles = ["name"] * names + ["figure"] * (len(cells) - names)
        return tag("tr", *(tag(kind, c, class_=s) for c, s in zip(cells, styles, strict=True)))

    head, body = tag("thead", line("th", header)), tag("tbody", *(line("td", row) for row in rows))
    return tag("div", tag("table", tag("caption", caption), head, body), class_="scrolls")


def folded(title: str, *children: Content) -> Element:
    return tag("details", tag("summary", title), *children)


def side_by_side(children: Iterable[Element]) -> Element:
    return tag("div", *children, class_="row")


def note(text: str) -> Element:
    return tag("p", text, class_="note")


def bar(text: str, share: float) -> Element:
    """A figure beside a bar that is `share` of the full length."""
    length = tag("i", style=f"width:{100 * max(share, 0):.0f}%")
    return tag("span", text, tag("span", length), class_="bar")
