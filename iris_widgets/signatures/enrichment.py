"""Which known gene sets lie at either end of a pathway's saliency."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.columns import as_list
from iris_widgets.data.genes import Genes
from iris_widgets.data.saving import StrPath
from iris_widgets.errors import InputError, checked_seed, listed, whole_number
from iris_widgets.metrics import SIGNIFICANT
from iris_widgets.progress import Progress, reporting
from iris_widgets.signatures.gene_files import read_gene_sets
from iris_widgets.signatures.gene_sets import go_processes

MOST_SIZE = 500
_SAME_GENES = 0.5


def enrichment(
    adata: AnnData,
    gene_sets: StrPath | Mapping[str, Iterable[str]] | None = None,
    *,
    pathways: Iterable[str] | None = None,
    min_size: int = 15,
    seed: int = 0,
    progress: bool | Progress = True,
) -> pd.DataFrame:
    """Run GSEApy's pre-ranked GSEA on the last `saliency` of these cells. Writes the record `enrichment`.

    Parameters
    ----------
    gene_sets
        A GMT file, a spreadsheet, or each set's genes. By default the bundled GO biological processes.
    pathways
        The pathways to test; by default all.
    min_size
        Sets with fewer of the model's genes than this, or with more than 500, are left out.

    Returns
    -------
    One row per `pathway` and `term`, from the highest normalised enrichment score, `nes`, with its `es`,
    `p_value`, Benjamini-Hochberg `fdr`, `size` and `leading_genes`. If a significant term's leading
    genes are largely those of a stronger term, `similar_to` names that.
    """
    store.check_writable(adata)
    if (record := store.read(adata, keys.SALIENCY_RECORD)) is None:
        raise InputError("There is no saliency to test. Run iw.saliency(adata, model) first.")
    min_size, seed = whole_number(min_size, "min_size", 2, MOST_SIZE), checked_seed(seed)
    rankings = dict(iter(record.tables["genes"].groupby("pathway", sort=False)))
    chosen = list(rankings if pathways is None else dict.fromkeys(as_list(pathways)))
    if (strange := [name for name in chosen if name not in rankings]) or not chosen:
        raise InputError(f"The saliency has no pathway {listed(strange)}. Choose from {listed(rankings)}.")
    if isinstance(gene_sets, Mapping):
        gene_sets = {str(term): list(map(str, as_list(genes))) for term, genes in gene_sets.items()}
    elif gene_sets is not None:
        gene_sets = str(Path(gene_sets).expanduser().resolve())

    with reporting(progress) as reporter:
        reporter.stage("Matching gene sets")
        sets = _usable_sets(gene_sets, rankings[chosen[0]], min_size)
        reporter.stage(f"Testing {len(sets):,} gene sets", len(chosen))
        tables = []
        for name in chosen:
            tables.append(_prerank(rankings[name], sets, seed).assign(pathway=name))
            reporter.advance()
        table = pd.concat(tables, ignore_index=True)[["pathway", *tables[0].columns[:-1]]]
        arguments = {"gene_sets": gene_sets, "pathways": pathways and chosen, "min_size": min_size, "seed": seed}
        with store.lock:
            if not (now := store.read(adata, keys.SALIENCY_RECORD)) or not now.tables["genes"].equals(
                record.tables["genes"]
            ):
                raise InputError("The saliency changed while this was running. Run it again.")
            store.write(
                adata,
                keys.ENRICHMENT_RECORD,
                {"arguments": arguments},
                tables={"terms": table},
                derived_from=(keys.whole_record(keys.SALIENCY_RECORD),),
                progress=reporter,
            )
    return table


def _usable_sets(
    source: str | Mapping[str, Iterable[str]] | None, genes: pd.DataFrame, least: int
) -> dict[str, list[str]]:
    sets: Mapping[str, Iterable[str]] = go_processes()
    if source is not None:
        given = read_gene_sets(source) if isinstance(source, str) else source
        identity = Genes(genes, "human").lookup({name for members in given.values() for name in members})
        sets = {term: [identity[name] for name in members] for term, members in given.items()}
    present = set(genes["gene"]) - {""}
    found = {term: sorted(present.intersection(members)) for term, members in sets.items()}
    most = min(MOST_SIZE, len(present) - 1)
    if usable := {term: members for term, members in found.items() if least <= len(members) <= most}:
        return usable
    raise InputError(
        f"No gene set has between {least} and {most} of the model's genes; the largest has "
        f"{max(map(len, found.values()), default=0)}. Lower the smallest size, min_size, or use sets that name "
        f"genes as in {listed(genes['name'][:3])}."
    )


def _prerank(genes: pd.DataFrame, sets: dict[str, list[str]], seed: int) -> pd.DataFrame:
    import gseapy

    genes = genes[genes["gene"] != ""].drop_duplicates("gene")
    # By number, because GSEApy reads meaning into names: their case, and two underscores in a term.
    number, terms = {gene: f"G{at}" for at, gene in enumerate(genes["gene"])}, list(sets)
    values = genes["saliency"].to_numpy() + 1e-12 * np.random.default_rng(seed).random(len(genes))  # it warns of ties
    found = gseapy.prerank(
        pd.Series(values, list(number.values())),
        {str(at): [number[gene] for gene in members] for at, members in enumerate(sets.values())},
        min_size=1,
        max_size=MOST_SIZE,
        method="multilevel",
        eps=1e-10,
        threads=os.cpu_count() or 1,
        seed=seed,
        no_plot=True,
    ).res2d
    names = dict(zip(number.values(), genes["name"], strict=True))
    table = pd.DataFrame({"term": [terms[int(at)] for at in found["Term"]]})
    table[["nes", "es", "p_value", "fdr"]] = found[["NES", "ES", "NOM p-val", "FDR q-val"]].to_numpy(float)
    table["size"] = [len(sets[term]) for term in table["term"]]
    table["leading_genes"] = [" ".join(names[gene] for gene in lead.split(";") if gene) for lead in found["Lead_genes"]]
    table = table.iloc[np.argsort(found["Term"].astype(int))].sort_values(
        "nes", key=np.abs, ascending=False, kind="stable"
    )
    return table.assign(similar_to=_similar(table)).sort_values("nes", ascending=False, kind="stable")


def _similar(table: pd.DataFrame) -> list[str]:
    """Go down the terms, strongest first. GO says the same thing in many ways, which would fill any chart."""
    kept: dict[str, set[str]] = {}
    similar = []
    for term, leading, fdr in zip(table["term"], table["leading_genes"], table["fdr"], strict=True):
        own = set(leading.split()) if fdr < SIGNIFICANT else set()
        similar.append(
            next((other for other, its in kept.items() if len(own & its) > _SAME_GENES * len(own | its)), "")
        )
        if own and not similar[-1]:
            kept[term] = own
    return similar
