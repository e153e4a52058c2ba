"""Write one web page that needs no kernel and no network."""

import html
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from anndata import AnnData

from iris_widgets.data import store
from iris_widgets.data.columns import as_list, check_anndata
from iris_widgets.data.exports import FileDiffersError
from iris_widgets.data.saving import StrPath, replacing, writable_path
from iris_widgets.errors import InputError
from iris_widgets.progress import Progress, reporting
from iris_widgets.widgets.sharing.contents import Reading, page_contents, usual_columns
from iris_widgets.widgets.sharing.packing import pack
from iris_widgets.widgets.sharing.results import finished_results

MOST_SHARED = 50
_STATIC = Path(__file__).parents[1] / "static"
_START = '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<meta name="generator" content="iris_widgets">\n'
# Vega compiles its expressions, which needs eval. Nothing may be fetched or sent.
_POLICY = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data: blob:"


@dataclass(frozen=True, repr=False)
class Page:
    """A page that was written to `path`, and what it `holds`, in sentences."""

    path: Path
    holds: tuple[str, ...]

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return "\n".join([f"{self.path} holds:", *(f"- {line}" for line in self.holds)])


def export_html(
    adata: AnnData,
    path: StrPath,
    *,
    genes: str | Iterable[str] = (),
    columns: str | Iterable[str] | None = None,
    results: str | Iterable[str] | None = None,
    embedding: str | None = None,
    title: str = "IRIS results",
    overwrite: bool = False,
    progress: bool | Progress = True,
) -> Page:
    """Write the three linked views, finished results and their methods to one HTML file. The AnnData is not changed.

    The file holds no cell names, counts or paths, and lists what it does hold. A chart or table that
    names the groups of a column that is not shared, such as donors, is left out, and so is a result
    that is out of date.

    Parameters
    ----------
    genes
        Up to 50 genes by which readers can colour the cells.
    columns
        Up to 50 `obs` columns to share. By default, only the cell types and `stage`. Naming a column of
        the screens, or `"senders"`, lets results show those groups' names.
    results
        The records to show, such as `["history", "signals"]`. By default, all that are finished.
    embedding
        A key of `obsm`. By default, the one that the Explorer shows.
    overwrite
        Replace a file that this function did not write. One that it wrote is always replaced.
    """
    check_anndata(adata)
    target = writable_path(path, "results.html")
    if target.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"This writes a web page. Name it {target.stem}.html.")
    if target.exists() and not overwrite and not target.read_bytes().startswith(_START.encode()):
        raise FileDiffersError(f"{target} exists, and is another page. Choose another name, or set overwrite=True.")
    with reporting(progress) as reporter:
        reporter.stage(f"Writing {target.name}")
        with store.lock:
            session = Reading(adata)
            genes, columns = as_list(genes), usual_columns(session) if columns is None else as_list(columns)
            if max(len(genes), len(columns)) > MOST_SHARED:
                raise InputError(f"A page takes up to {MOST_SHARED} genes and as many columns. Share the h5ad file.")
            results = as_list(finished_results(session) if results is None else results)
            contents = page_contents(session, genes, columns, results, embedding) | {"title": str(title)}
        with replacing(target) as scratch:
            scratch.write_bytes(_document(str(title), pack(contents)).encode())
            reporter.commit()
    return Page(target, tuple(contents["holds"]))


def _document(title: str, packed: str) -> str:
    style, code, licences = (
        (_STATIC / name).read_text(encoding="utf-8") for name in ("index.css", "page.js", "THIRD_PARTY_LICENSES.txt")
    )
    return (
        f'{_START}<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{html.escape(title)}</title>\n<style>{style}</style>\n"
        '<body class="iw-page">\n<noscript>This page needs JavaScript. Save it, and open it in a browser.</noscript>\n'
        f'<script type="text/plain" id="contents">{packed}</script>\n<script type="module">{code}</script>\n'
        f"<template>{html.escape(licences, quote=False)}</template>\n"
    )
