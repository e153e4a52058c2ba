"""What is done about a pathway in a dish: the actions, and the paper's reagents for them."""

from dataclasses import dataclass

from iris_widgets.data.pathways import standard_name

ADD, WITHHOLD, INHIBIT, TEST = ACTIONS = ("add", "withhold", "inhibit", "test both")

_PAPER = {
    ("Wnt", ADD): ("CHIR99021", "3 µM", "The paper uses 2 to 6 µM."),
    ("Wnt", INHIBIT): ("Wnt-C59", "1 µM", ""),
    ("Bmp", ADD): ("BMP4", "30 ng/ml", ""),
    ("TgfB", ADD): ("Activin A", "30 ng/ml", "The paper uses 100 ng/ml for endoderm."),
    ("TgfB", INHIBIT): ("A83-01", "1 µM", ""),
    ("Fgf", ADD): ("FGF2", "20 ng/ml", ""),
    ("RA", ADD): ("Retinoic acid", "2 µM", ""),
    ("Shh", ADD): ("Purmorphamine", "1 µM", "The paper's PMA; not the phorbol ester."),
}
"""From the Methods of Hutchins et al., Nature Methods 2026, for human embryonic stem cells."""


@dataclass(frozen=True)
class Treatment:
    """An `action` on a `pathway`, with the `reagent` and the `dose` where those are known."""

    pathway: str
    action: str
    reagent: str = ""
    dose: str = ""


def usual_reagent(pathway: str, action: str) -> dict[str, str]:
    """Return the paper's `reagent`, `dose` and a `note`, which are empty where it has none."""
    found = _PAPER.get((standard_name(pathway) or "", ADD if action == TEST else action), ("", "", ""))
    return dict(zip(("reagent", "dose", "note"), found, strict=True))
