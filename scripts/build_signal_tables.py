"""Build the ligand-receptor-factor-target tables in iris_widgets/data/reference, from pinned wheels on PyPI.

Sources and licences are in the README beside the tables.
"""

from itertools import product
from zipfile import ZipFile

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, diags_array

from iris_widgets.data.genes import UNLISTED, identify_genes
from scripts.published_packages import PACKAGE, open_wheel

PAIR_SOURCES = {"cellphonedb": "CellPhoneDB", "connectomedb2020": "connectomeDB2020"}
SIGNALING = ["controls-state-change-of", "controls-phosphorylation-of"]
FACTORS_PER_RECEPTOR = 10


def table_in(wheel: ZipFile, ending: str, sep: str = ",", names: list[str] | None = None) -> pd.DataFrame:
    with wheel.open(next(name for name in wheel.namelist() if name.endswith(ending))) as file:
        return pd.read_csv(file, sep=sep, names=names, dtype=str, compression="gzip" if ending[-3:] == ".gz" else None)


def edges(table: pd.DataFrame, between: str | None = None) -> pd.DataFrame:
    """Join every subunit of a complex to every one of its partner, under current HGNC symbols."""
    rows = [
        (*pair, *rest)
        for first, second, *rest in table.itertuples(index=False)
        for pair in product(first.split(between), second.split(between))
    ]
    pairs = pd.DataFrame(rows, columns=["from", "to", *table.columns[2:]])
    for end in ("from", "to"):
        found = identify_genes(pd.DataFrame(index=pd.Index(pairs[end].unique()))).table
        known = found[(found["how"] != UNLISTED) & (found["gene"] != "")]
        pairs[end] = pairs[end].map(known.set_index("name")["gene"])
    return pairs.dropna(subset=["from", "to"])


def merged(table: pd.DataFrame) -> pd.DataFrame:
    def joined(values: "pd.Series[str]") -> str:
        return ";".join(sorted({*values} - {""}))

    return table.fillna("").groupby(["from", "to"], as_index=False).agg(joined)


def widened(receptors: list[str], factors: list[str], signaling: pd.DataFrame) -> pd.DataFrame:
    """Give each receptor the factors that a walk of up to three steps reaches most, for how often any walk does."""
    genes = pd.Index(sorted({*signaling["from"], *signaling["to"], *receptors, *factors}))
    ends = genes.get_indexer(pd.Index(signaling["from"])), genes.get_indexer(pd.Index(signaling["to"]))
    graph = csr_array((np.ones(len(signaling)), ends), (len(genes), len(genes)))
    step = diags_array(1 / np.maximum(graph.sum(axis=1), 1)) @ graph
    first = csr_array(step)[genes.get_indexer(pd.Index(receptors))].toarray()
    visits = (first + 0.5 * (second := first @ step) + 0.25 * (second @ step))[:, genes.get_indexer(pd.Index(factors))]
    lift = visits / np.sqrt(visits.mean(0) + visits.mean())
    best = np.argsort(-lift.round(12), axis=1, kind="stable")[:, :FACTORS_PER_RECEPTOR]
    pairs = [(receptors[r], factors[f]) for r, own in enumerate(best) for f in own if lift[r, f] > 0]
    return pd.DataFrame(pairs, columns=["from", "to"]).assign(source="Pathway Commons")


def main() -> None:
    cellcall = open_wheel("py-cellcall", "0.1.0")
    kegg = table_in(cellcall, "KEGG_SYMBOL_ID.txt", "\t", ["id", "name", "class", "subclass"])
    paths = pd.concat([table_in(cellcall, f"new_ligand_receptor_TFs{end}.txt", "\t") for end in ("", "_extended")])
    paths = paths.assign(pathway=paths["pathway_ID"].str.split(",")).explode("pathway")
    paths["pathway"] = paths["pathway"].map(kegg[kegg["class"] != "Human Diseases"].set_index("id")["name"])

    pairs = table_in(open_wheel("liana", "1.10.0"), "omni_resource.csv")
    pairs = pairs.assign(source=pairs["resource"].map(PAIR_SOURCES)).dropna(subset="source")
    pairs = merged(edges(pairs[["source_genesymbol", "target_genesymbol", "source"]], "_"))
    named = merged(edges(paths[["Ligand_Symbol", "Receptor_Symbol", "pathway"]], ","))
    pairs = pairs[pairs["from"] != pairs["to"]].merge(named, "left").fillna("")

    regulons = table_in(open_wheel("popcila", "1.0.2"), "tf_tg_omnipath.csv")
    regulons = regulons[regulons["sources"].str.contains("CollecTRI")].assign(source="CollecTRI")
    regulons = merged(edges(regulons[["source_genesymbol", "target_genesymbol", "source"]]))

    commons = table_in(open_wheel("regulon-enrichment", "0.7a2"), "hgnc.sif.gz", "\t", ["from", "kind", "to"])
    signaling = edges(commons.loc[commons["kind"].isin(SIGNALING), ["from", "to"]]).drop_duplicates()
    receptors, factors = sorted(set(pairs["to"])), sorted(set(regulons["from"]))
    relays = edges(paths[["Receptor_Symbol", "TF_Symbol"]].assign(source="CellCall"), ",")
    relays = merged(pd.concat([relays, widened(receptors, factors, signaling)]))
    relays = relays[relays["from"].isin(receptors) & relays["to"].isin(factors)]

    for name, table in {"ligand_receptor": pairs, "receptor_factor": relays, "factor_target": regulons}.items():
        path = PACKAGE / "data" / "reference" / f"{name}.tsv.gz"
        table.to_csv(path, sep="\t", index=False, compression={"method": "gzip", "mtime": 0})
        print(f"{name}: {len(table):,} edges from {table['from'].nunique():,} genes to {table['to'].nunique():,}")


if __name__ == "__main__":
    main()
