"""exFINDER: the ligands from outside a sample that may drive a response."""
