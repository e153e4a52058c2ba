"""The six developmental pathways: their usual names, their receptors, and the genes known to respond to them."""

import re

RESPONSE_GENES = {
    "RA": ("CYP26A1", "HOXB1", "HNF1B", "CYP26C1", "HOXA1", "HOXB2", "HOXA3", "HOXA2", "HOXB3"),
    "Bmp": ("ID2", "BMPER", "ID4", "ID1", "BAMBI", "MSX1", "ID3", "MSX2", "SMAD7"),
    "Fgf": ("SPRY1", "SPRY2", "DUSP6", "SPRY4", "ETV5", "ETV4", "FOS", "MYC", "JUNB", "DUSP14"),
    "Wnt": ("AXIN1", "CCND1", "DKK1", "MYC", "NOTUM", "AXIN2", "SP5", "LEF1"),
    "TgfB": ("SMAD7", "TWIST1", "TWIST2"),
    "Shh": ("GLI1", "PTCH1", "HHIP", "FOXF1", "FOXF2"),
}
"""The sets used by the IRIS authors (Hutchins et al., Nature Methods 2026)."""

RECEPTORS = {
    "RA": ("RARA", "RARB", "RARG"),
    "Bmp": ("BMPR1A", "BMPR1B", "BMPR2", "ACVR1", "ACVRL1"),
    "Fgf": ("FGFR1", "FGFR2", "FGFR3", "FGFR4"),
    "Wnt": tuple(f"FZD{number}" for number in range(1, 11)),
    "TgfB": ("TGFBR1", "TGFBR2", "ACVR1B", "ACVR1C"),
    "Shh": ("SMO", "PTCH2", "BOC", "CDON", "GAS1"),  # PTCH1 is a response gene, and would make the test circular
    "IFN": ("IFNAR1", "IFNAR2"),
}

_SYNONYMS = {name.casefold(): name for name in RESPONSE_GENES} | {
    "retinoicacid": "RA",
    "tgfbeta": "TgfB",
    "tgf\N{GREEK SMALL LETTER BETA}": "TgfB",
    "hedgehog": "Shh",
    "sonichedgehog": "Shh",
    "hh": "Shh",
}


def standard_name(pathway: str) -> str | None:
    """Return the key of `RESPONSE_GENES` that a label such as WNT or TGF-beta stands for."""
    return _SYNONYMS.get(_letters(pathway))


def plain_name(pathway: str) -> str:
    """Reduce a name to what its spellings share."""
    return _letters(standard_name(pathway) or pathway)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()
