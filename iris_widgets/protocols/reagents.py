"""What is done about a pathway in a dish: the paper's reagents, and how people write such things in a spreadsheet."""

import re
from dataclasses import dataclass

from iris_widgets.data.labels import CONTROL, STIMULATED, usual_meaning
from iris_widgets.data.pathways import standard_name
from iris_widgets.errors import InputError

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

_NAMES = {
    ("Wnt", ADD): r"chir(\W?99021)?|wnt\W?3a?",
    ("Wnt", INHIBIT): r"(wnt\W?)?c\W?59|iwp(\W?[24])?|iwr(\W?1)?|xav(\W?939)?|dkk\W?1|lgk\W?974",
    ("Bmp", ADD): r"bmp\W?[247]",
    ("Bmp", INHIBIT): r"ldn(\W?193189)?|noggin|dorsomorphin|dmh\W?1",
    ("TgfB", ADD): r"activin(\W?a)?|nodal|tgf\W?(b|β|beta)\W?[13]",
    ("TgfB", INHIBIT): r"a\W?83(\W?01)?|sb(\W?431542|\W?505124)?|repsox",
    ("Fgf", ADD): r"bfgf|fgf-?\d\d?b?",
    ("Fgf", INHIBIT): r"pd\W?173074|pd\W?0325901|su\W?5402",
    ("RA", ADD): r"(at)?ra|retinoic acid|ttnpb",
    ("RA", INHIBIT): r"bms\W?493|agn\W?193109",
    ("Shh", ADD): r"purmorphamine|pma|sag|shh",
    ("Shh", INHIBIT): r"cyclopamine|vismodegib|sant\W?1",
}
_WORDS = {
    ADD: r"add(ed)?|agonist|activat\w+|high|low|x|\++|✓",
    INHIBIT: r"inh|inhibit\w*|antagonist|block\w*|-1",
    WITHHOLD: r"withh[eo]ld|(no|without) .*|—",
    TEST: r"test both|undecided|\?|\+/-|±",
}
_DOSE = re.compile(
    r"(?<![\w.-])(\d+(?:[.,]\d+)?) ?([mµμunp]?m|[mµμunp]?g ?/ ?[mµμu]?l|i?u ?/ ?ml|%|$)(?![^\W\d])", re.I
)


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


def named_treatment(text: str) -> Treatment | None:
    """Read a pathway's or a reagent's name, with any dose, as in `3 µM CHIR` or `WNT inhibitor`."""
    dose = _DOSE.search(text) if _DOSE.search(f"{text}.") else None  # a bare number may be part of a name
    amount, name = (dose[0], text.replace(dose[0], " ")) if dose else ("", text)
    name = re.sub(r"\(.*?\)", "", name).strip(" :,()")
    refused = re.fullmatch(_WORDS[WITHHOLD], name, re.I) or (dose and not _amount(dose))
    role = re.fullmatch(r"(.+?)[\W_]*(inhibit\w*|antagonist|i|agonist|activat\w+)?", name, re.I)
    if role and (pathway := standard_name(role[1])):
        blocks = re.match("i|ant", role[2] or "", re.I)
        return Treatment(pathway, WITHHOLD if refused else INHIBIT if blocks else ADD, "", amount)
    for (pathway, action), pattern in _NAMES.items():
        if found := re.search(rf"(?<![^\W_])(?:r?[hm])?(?:{pattern})(?![^\W_])", name, re.I):
            bare = re.search(r"\d+(?:[.,]\d+)?", name.replace(found[0], " "))
            refused = refused or (bare and not dose and not float(bare[0].replace(",", ".")))
            return Treatment(pathway, WITHHOLD if refused else action, found[0], amount or (bare[0] if bare else ""))
    return None


def cell_treatment(text: str, column: Treatment, place: str) -> Treatment:
    """Read a cell that is not empty, in the column of a pathway or of a reagent."""
    word = next((action for action, pattern in _WORDS.items() if re.fullmatch(pattern, text, re.I)), None)
    dose = _DOSE.fullmatch(text)
    if word == WITHHOLD or usual_meaning(text) == CONTROL or (dose and not _amount(dose)):
        return Treatment(column.pathway, WITHHOLD)
    if word in (INHIBIT, TEST):
        return Treatment(column.pathway, word)
    if word or dose or usual_meaning(text) == STIMULATED:
        return Treatment(column.pathway, column.action, column.reagent, text if dose and text != "1" else column.dose)
    if (named := named_treatment(text)) and named.pathway == standard_name(column.pathway):
        return Treatment(column.pathway, named.action, named.reagent, named.dose)
    raise InputError(
        f"Cannot tell what {text!r} in {place} does to {column.pathway}. Write on, off, inhibit or a dose."
    )


def _amount(dose: re.Match[str]) -> float:
    return float(dose[1].replace(",", "."))
