import datetime

import openpyxl
import pytest

import iris_widgets as iw
from iris_widgets.signatures.gene_files import format_genes, parse_genes

SETS = {"NOTCH": {"HES1": 1.5, "HEY1": 1}, "TGF-β": {"SMAD7": -2}}
PLAIN = {"NOTCH": {"HES1": 1, "HEY1": 1}, "TNF": {"NFKBIA": 1}}


@pytest.fixture
def read(tmp_path):
    def read_(content, name="genes.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return iw.read_gene_sets(tmp_path / name)

    return read_


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    "text",
    [
        "pathway,gene,weight\nNOTCH,HES1,1.5\nNOTCH,HEY1,1\nTGF-β,SMAD7,-2\n",
        "\ufeffMy genes, from the lab;;\r\n;;\r\nPathway;Gene symbol;Weight (a.u.)\r\n"
        "NOTCH;HES1;1,5\r\n;HEY1;\r\n\r\nTGF-β;SMAD7;-2\r\n",
        'note\tGENES\tweight\tsignal\n"a, b"\t HES1 \t1.5\tNOTCH\n\tHEY1\t1\tnotch \n\tSMAD7\t\N{MINUS SIGN}2\tTGF-β',
    ],
    ids=["clean", "European Excel", "tabs"],
)
def test_a_table_of_pathways_genes_and_weights_is_read_however_it_was_saved(read, text):
    assert read(text) == SETS


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Targets\nNOTCH,TNF\nHES1,NFKBIA\nHEY1,\n", "wide.csv"),
        ('pathway,genes\nNOTCH,"HES1, HEY1"\nTNF,NFKBIA\n', "lists.csv"),
        ("pathway;genes\nNOTCH;HES1, HEY1\nTNF;NFKBIA\n", "lists.csv"),
        ("NOTCH\tna\tHES1\tHEY1\t\n\nTNF\t\tNFKBIA,1.0\n", "sets.gmt"),
    ],
)
def test_other_layouts_are_read_alike(read, text, name):
    assert read(text, name) == PLAIN


def test_workbooks_are_read_with_titles_notes_or_a_sheet_per_pathway(tmp_path):
    rows = [
        ["Gene lists"],
        [],
        [None, "pathway", "gene", "weight"],
        *([None, p, g, w] for p in SETS for g, w in SETS[p].items()),
    ]
    assert iw.read_gene_sets(workbook(tmp_path / "a.xlsx", notes=[["From the lab"]], genes=rows)) == SETS
    sheets = {name: [["gene"], *([gene] for gene in genes)] for name, genes in PLAIN.items()}
    assert iw.read_gene_sets(workbook(tmp_path / "b.xlsx", **sheets)) == PLAIN
    with pytest.raises(iw.InputError, match="'#DIV/0!' in row 2"):
        iw.read_gene_sets(workbook(tmp_path / "d.xlsx", genes=[["gene", "weight"], ["HES1", "#DIV/0!"]]))
    with pytest.raises(iw.InputError, match=r"'2026-09-02' in row 2 of c\.xlsx is a date"):
        iw.read_gene_sets(workbook(tmp_path / "c.xlsx", genes=[["gene"], [datetime.date(2026, 9, 2)]]))


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("pathway,gene,weight\nA,HES1,high\n", "a.csv", "'high' in row 2 of a.csv is not a number"),
        ("pathway;gene;weight\nA;HES1;1,234\n", "a.csv", "thousands or decimals"),
        ("pathway,gene,weight\nA,HES1,1,5\n", "a.csv", "'5' in row 2 of a.csv has no heading"),
        ("pathway,gene,weight\nA,HES1,1\nA,HES1,2\n", "a.csv", "weight 1, and then 2 in row 3"),
        ("pathway,gene\n,HES1\n", "a.csv", "has no pathway"),
        ("ligand,gene\nDLL4,HES1\n", "a.csv", "headed pathway. Rename one of 'ligand'"),
        ("TNF,NFKBIA\nTNF,CXCL8\nTNF,IL6\n", "a.csv", "does not head a list of genes"),
        ("HES1\nHEY1\n", "a.csv", "headed gene"),
        ("pathway,gene\nTGF-ß,SMAD7\n".encode("cp1252"), "a.csv", "CSV UTF-8"),
        ("", "a.csv", "headed gene"),
        ("pathway,gene", "a.xlsx", "not a readable workbook"),
        ("NOTCH HES1 HEY1\n", "a.gmt", "Line 1 of a.gmt"),
    ],
)
def test_what_could_be_misread_is_refused_with_its_place(read, content, name, message):
    with pytest.raises(iw.InputError, match=message):
        read(content, name)


def test_a_file_scores_cells(read, cells):
    report = iw.response_scores(cells, read("gene,weight\nISG15,2\nNOPE,1\n", "IFN.csv"))
    assert report.iloc[0].tolist() == ["IFN", 1, 2, "NOPE"]


def test_typed_genes_take_the_weight_that_follows_them():
    genes = parse_genes("HES1 2,HEY1; NKX2-5: -0,5\nHLA-A=1e-2 4930432K21Rik")
    assert genes == {"HES1": 2, "HEY1": 1, "NKX2-5": -0.5, "HLA-A": 0.01, "4930432K21Rik": 1}
    assert parse_genes(format_genes(genes)) == genes
    with pytest.raises(iw.InputError, match="weight 2 follows no gene"):
        parse_genes("2 HES1")
