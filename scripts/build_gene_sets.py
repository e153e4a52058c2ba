"""Build iris_widgets/data/reference/{go_process,progeny}.tsv.gz, from packages of Debian 12.

It needs apt, and `pip install rdata`. Sources and licences are in the README beside the tables.
"""

import bz2
import sqlite3
import zlib
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import pandas as pd
import rdata

from iris_widgets.data.genes import identify_genes
from scripts.published_packages import PACKAGE, unpack_r_package

SET_SIZES = (5, 1000)
PROGENY_GENES = 500  # per pathway, as PROGENy's authors advise for single cells


def as_model_genes(symbols: Iterable[str]) -> dict[str, str]:
    """Map symbols to the names that models give genes, which follow a later HGNC."""
    names = sorted(set(symbols))
    return dict(zip(names, identify_genes(pd.DataFrame(index=pd.Index(names))).table["gene"], strict=True))


def go_process(annotations: Path, ontology: Path) -> pd.DataFrame:
    """Return each biological process with its genes, those of its descendants included."""
    with closing(sqlite3.connect(annotations)) as database:
        database.execute("attach ? as ontology", [str(ontology)])
        pairs = pd.read_sql(
            "select distinct go_id as id, term, symbol from go_bp_all join gene_info using (_id) "
            "join ontology.go_term using (go_id)",
            database,
        )
    pairs["genes"] = pairs["symbol"].map(as_model_genes(pairs["symbol"]))
    sets = pairs[pairs["genes"] != ""].groupby(["id", "term"])["genes"].agg(lambda genes: sorted(set(genes)))
    return sets[sets.map(len).between(*SET_SIZES)].map(" ".join).reset_index()


def progeny(data: Path) -> pd.DataFrame:
    """Return each pathway's most significant genes, with their weights, from R's lazy-load database."""
    start, length = rdata.read_rds(data / "Rdata.rdx")["variables"]["model_human_full"]
    entry = (data / "Rdata.rdb").read_bytes()[start + 4 : start + length]
    stream = bz2.decompress(entry[1:]) if entry[:1] == b"2" else zlib.decompress(entry[1:])
    model: pd.DataFrame = rdata.conversion.convert(rdata.parser.parse_data(stream, extension=".rds"))
    model = model.rename(columns=str).astype({"gene": str, "pathway": str})
    top = model.sort_values("p.value", kind="stable").groupby("pathway").head(PROGENY_GENES)
    top = top.assign(gene=top["gene"].map(as_model_genes(top["gene"])), weight=top["weight"].round(4))
    top = top[top["gene"] != ""].drop_duplicates(["pathway", "gene"])
    return top.sort_values("pathway", kind="stable")[["pathway", "gene", "weight"]]


def main() -> None:
    tables = {
        "go_process": go_process(
            unpack_r_package("r-bioc-org.hs.eg.db", "3.16.0-1") / "extdata" / "org.Hs.eg.sqlite",
            unpack_r_package("r-bioc-go.db", "3.16.0-1") / "extdata" / "GO.sqlite",
        ),
        "progeny": progeny(unpack_r_package("r-bioc-progeny", "1.20.0+ds-1") / "data"),
    }
    for name, table in tables.items():
        path = PACKAGE / "data" / "reference" / f"{name}.tsv.gz"
        table.to_csv(path, sep="\t", index=False, compression={"method": "gzip", "mtime": 0})
        print(f"{name}: {len(table):,} rows")


if __name__ == "__main__":
    main()
