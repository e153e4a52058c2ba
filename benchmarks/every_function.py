"""Time every public function on a small input and a large one: python -m benchmarks.every_function [CELLS ...].

Times are in seconds, for one run after a warm-up that pays for the imports. The cells are semi-synthetic.
"""

import sys
import tempfile
import warnings
from contextlib import chdir
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

import iris_widgets as iw
from benchmarks.inputs import blended, planted_screens, show, timed
from benchmarks.signals import TARGETS

SIZES = (1400, 140_000)
_PLANTING = 11
CALLS = {
    "train": "model = iw.train(screens, query=adata)",
    "train_many": "iw.train_many(screens, [{'seed': 1}])",
    "load_model": "iw.load_model(model.save('model'))",
    "predict": "iw.predict(adata, model)",
    "response_scores": "iw.response_scores(adata)",
    "read_gene_sets": "iw.read_gene_sets('genes.csv')",
    "embed": "iw.embed(adata)",
    "leiden": "iw.leiden(adata)",
    "name_clusters": "iw.name_clusters(adata, {0: 'first'})",
    "pseudotime": "iw.pseudotime(adata, root=0)",
    "select": "iw.select(adata, {'is': {'batch': ['nk']}})",
    "evaluate": "evaluation = iw.evaluate(screens, holdout={'batch': 'nk'}, into=adata)",
    "carry_over": "iw.carry_over(screens, evaluation, {'P1': 'P2_class'}, into=adata)",
    "sweep": "iw.sweep(screens, holdout={'batch': 'nk'}, n_layers=1, n_hidden=[32, 64], n_latent=10, into=adata)",
    "evaluate_model": "iw.evaluate_model(adata, model)",
    "audit_genes": "iw.audit_genes(adata, model)",
    "condition_diversity": "iw.condition_diversity(screens, 'celltype', into=adata)",
    "saliency": "iw.saliency(adata, model)",
    "ablation": "iw.ablation(adata, model)",
    "enrichment": "iw.enrichment(adata)",
    "history": "iw.history(adata)",
    "code_usage": "iw.code_usage(adata)",
    "pathway_enrichment": "iw.pathway_enrichment(adata)",
    "receptor_enrichment": "iw.receptor_enrichment(adata)",
    "markers": "iw.markers(adata, 'nk', groupby='batch')",
    "propose_protocol": "iw.propose_protocol(adata)",
    "edit_protocol": "iw.edit_protocol(adata, 1, split=True)",
    "stored_protocol": "protocol = iw.stored_protocol(adata)",
    "export_protocol": "iw.export_protocol(protocol, 'protocol.xlsx', overwrite=True)",
    "read_protocol": "iw.read_protocol('protocol.xlsx')",
    "compare_protocols": "iw.compare_protocols(adata, 'protocol.xlsx')",
    "design_screen": "design = iw.design_screen(steps=2, random=96, into=adata)",
    "plate_map": "plates = iw.plate_map(design, replicates=3, into=adata)",
    "export_plate_map": "iw.export_plate_map(plates, 'plates.xlsx', overwrite=True)",
    "read_screen": "iw.read_screen(screens, 'calls.csv', 'sheet.csv', into=adata)",
    "signal_database": "iw.signal_database('mouse')",
    "signal_targets": "iw.signal_targets(adata, 'nk', groupby='batch')",
    "external_signals": f"signals = iw.external_signals(adata, targets={TARGETS})",
    "adjust_signals": "iw.adjust_signals(adata, n_ligands=20)",
    "signal_pairs": "iw.signal_pairs(adata)",
    "signal_processes": "iw.signal_processes(adata)",
    "criticality": "iw.criticality(adata)",
    "transition_network": "iw.transition_network(adata, signals.nodes['gene'])",
    "sender_recovery": "iw.sender_recovery(adata)",
    "methods_text": "iw.methods_text(adata)",
    "export_html": "iw.export_html(adata, 'page.html', genes='ISG15')",
    "save": "iw.save(adata, 'cells.h5ad')",
    "Explorer": "iw.Explorer(adata, screens=screens).close()",
}


def inputs(cells: int) -> dict[str, AnnData]:
    """Return screens and other cells, and write the files that some calls read to the working folder."""
    planted = planted_screens(_PLANTING)
    screens, adata = blended(planted[::2], cells, 0), blended(planted[1::2], cells, 1)
    wells = [f"Bar{number}" for number in range(1, 97)]
    pd.Series(np.resize(wells, cells), screens.obs_names, name="barcode").to_csv("calls.csv")
    pd.DataFrame({"barcode": wells, "Wnt": ["on", "off"] * 48}).to_csv("sheet.csv", index=False)
    pd.DataFrame({"pathway": "IFN", "gene": TARGETS}).to_csv("genes.csv", index=False)
    return {"screens": screens, "adata": adata}


def measure(cells: int) -> dict[str, float]:
    names: dict[str, Any] = {"iw": iw, **inputs(cells)}
    return {name: timed(lambda code=code: exec(code, names)) for name, code in CALLS.items()}  # type: ignore[misc]


def main() -> None:
    warnings.simplefilter("ignore", iw.IrisWarning)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        measure(1000)
        show(pd.DataFrame({f"{cells:,} cells": measure(cells) for cells in map(int, sys.argv[1:] or SIZES)}))


if __name__ == "__main__":
    main()
