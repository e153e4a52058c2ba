"""Read treatments as people write them in a spreadsheet: reagents, doses, and words for on and off."""

import re
from dataclasses import replace

from iris_widgets.data.labels import CONTROL, STIMULATED, usual_meaning
from iris_widgets.data.pathways import standard_name
from iris_widgets.errors import InputError
from iris_widgets.protocols.reagents import ADD, INHIBIT, TEST, WITHHOLD, Treatment

_NAMES = {
    ("Wnt", ADD): r"gsk\W?3(b|β)?\W?inhibitor|chir(\W?99021)?|wnt\W?3a?",
    ("Wnt", INHIBIT): r"(wnt\W?)?c\W?59|iwp(\W?[24])?|iwr(\W?1)?|xav(\W?939)?|dkk\W?1|lgk\W?974",
    ("Bmp", ADD): r"bmp\W?[247]",
    ("Bmp", INHIBIT): r"ldn(\W?193189)?|noggin|dorsomorphin|dmh\W?1",
    ("TgfB", ADD): r"activin(\W?a)?|nodal|tgf\W?(b|β|beta)\W?[13]",
    ("TgfB", INHIBIT): r"a\W?83(\W?01)?|sb\W?(431542|431|43|505124)|sb(?!\W?\d{3})|repsox",
    ("Fgf", ADD): r"bfgf|kgf|fgf\W?basic|fgf\W?(2|4|7|8b?|9|10)(?![.,]?\d| ?[mµμunp]?[gm]\b)",
    ("Fgf", INHIBIT): r"pd\W?173074|pd\W?0325901|su\W?5402",
    ("RA", ADD): r"(at)?ra|retinoic acid|ttnpb",
    ("RA", INHIBIT): r"bms\W?493|agn\W?193109",
    ("Shh", ADD): r"purmorphamine|pma|sag|shh",
    ("Shh", INHIBIT): r"cyclopamine|vismodegib|sant\W?1",
}
_PATHWAY = r"wnt|bmp|fgf|ra|shh|hh|(?:sonic )?hedgehog|tgf\W?(?:beta|b|β)"
_ROLE = r"(?P<blocks>inhibit\w*|antagonists?|i)|agonists?|activat\w+"
_NAMED = re.compile(
    rf"(?<![^\W_])(?:(?P<pathway>{_PATHWAY})[\W_]*(?:{_ROLE})|(?:r?[hm])?(?P<reagent>{'|'.join(_NAMES.values())})"
    rf"|(?P<bare>{_PATHWAY}))(?![^\W_])",
    re.IGNORECASE,
)
_WORDS = {
    ADD: r"add(ed)?|agonist|activat\w+|high|low|x|\++|✓",
    INHIBIT: r"inh|inhibit\w*|antagonist|block\w*|-1",
    WITHHOLD: r"withh[eo]ld|—",
    TEST: r"test both|undecided|\?|\+/-|±",
}
_UNIT = r"[mµμunp]?m|[mµμunp]?g ?/ ?[mµμu]?l|i?u ?/ ?ml|%"
_DOSE = re.compile(rf"(?<![\w.-])(\d+(?:[.,]\d+)?(?:e[+-]?\d+)?) ?(?:{_UNIT})?(?![\w.])", re.IGNORECASE)
_NOT_BEFORE = re.compile(r"(?:\b(?:no|without|w/o|minus|remove|omit|stop|withdraw(?:al of)?)|(?:^|[ (])-) ?$", re.I)
_NOT_AFTER = re.compile(r"\W*(?:withdraw\w*|removed?|removal|omitted|free)\b|-(?: |$)", re.IGNORECASE)
_BETWEEN = re.compile(r"[;+&]|(?<!\d),|,(?!\d)| and | with ")
_SHARED_WORD = re.compile(
    r"\b(no|without|w/o|minus|remove|omit)\b[^,;+]* (and|or|nor) |\b(inhibitors|antagonists)\b", re.I
)


def heading_treatment(heading: str) -> Treatment | None:
    """Read a heading that is nothing but a pathway or a reagent, with any dose or unit, as in `CHIR (µM)`."""
    name = re.sub(r"[(\[].*[)\]]", "", heading)
    found, left = _scan(re.sub(rf"[ _,]+(?:{_UNIT})$", "", name.strip(), flags=re.IGNORECASE))
    return found[0] if len(found) == 1 and not left and found[0].action != WITHHOLD else None


def names_reagent(text: str) -> bool:
    """Whether a known pathway or reagent occurs in a text."""
    return bool(_NAMED.search(text))


def medium_treatments(text: str, place: str) -> tuple[list[Treatment], list[str]]:
    """Read a list of what is in a medium. Returns the treatments, and the words that are not understood."""
    parts = [_scan(part) for part in _BETWEEN.split(text)]
    found = [treatment for own, _ in parts for treatment in own]
    crowded = any(len(own) > 1 and WITHHOLD in {treatment.action for treatment in own} for own, _ in parts)
    if len(found) > 1 and (crowded or _SHARED_WORD.search(text)):
        raise InputError(f"{text!r} in {place} can be read in two ways. Put commas between, as in: no BMP4, no CHIR.")
    return found, [left for _, left in parts if left]


def cell_treatment(text: str, column: Treatment, place: str) -> Treatment:
    """Read a cell that is not empty, in the column of a pathway or of a reagent."""
    word = next((action for action, pattern in _WORDS.items() if re.fullmatch(pattern, text, re.IGNORECASE)), None)
    dose = _DOSE.fullmatch(text)
    if word == WITHHOLD or usual_meaning(text) == CONTROL or (dose and not _amount(dose)):
        return Treatment(column.pathway, WITHHOLD)
    if word in (INHIBIT, TEST):
        return Treatment(column.pathway, word)
    if word or dose or usual_meaning(text) == STIMULATED:
        return replace(column, dose=text if dose and text != "1" else column.dose)
    named = medium_treatments(text, place)[0]
    if named and {(own.pathway, own.action) for own in named} == {(standard_name(column.pathway), named[0].action)}:
        return replace(named[0], pathway=column.pathway)
    raise InputError(
        f"Cannot tell what {text!r} in {place} does to {column.pathway}. Write on, off, inhibit or a dose."
    )


def _scan(text: str) -> tuple[list[Treatment], str]:
    """Find every known name, and return what is left. A dose is assigned only where there is one name."""
    names, rest = list(_NAMED.finditer(text)), _NAMED.sub(" ", text)
    doses, found = list(_DOSE.finditer(rest)), []
    for name in names:
        before = _DOSE.sub("", text[: name.start()]).rstrip()
        if reagent := name["reagent"] or "":
            pathway, action = next(key for key, own in _NAMES.items() if re.fullmatch(own, reagent, re.IGNORECASE))
        else:
            pathway, action = standard_name(name["pathway"] or name["bare"]) or "", INHIBIT if name["blocks"] else ADD
        if re.search(r"(?i)\banti\W?$", before) and action == ADD:
            action = INHIBIT
        elif _NOT_BEFORE.search(before) or _NOT_AFTER.match(text, name.end()) or not all(map(_amount, doses)):
            action = WITHHOLD
        found.append(Treatment(pathway, action, reagent, doses[0][0].strip() if len(doses) == len(names) == 1 else ""))
    refused = any(treatment.action == WITHHOLD for treatment in found)
    return found, "" if refused else " ".join(re.sub(r"[()\[\]/:]", " ", _DOSE.sub("", rest)).split()).strip(" -.,")


def _amount(dose: re.Match[str]) -> float:
    return float(dose[1].replace(",", "."))
