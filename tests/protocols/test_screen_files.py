import gzip

import h5py
import numpy as np
import pandas as pd
import pytest
from anndata import AnnData, concat
from scipy import sparse
from scipy.io import mmwrite

import iris_widgets as iw

pytestmark = pytest.mark.filterwarnings("ignore:.*match no condition")
SHEET = "barcode,IFN\nBar1,on\nBar2,off\nBar3,on\nBar4,off\n"


@pytest.fixture
def run(cells):
    """Real cells under 10x names, with a barcode each that goes with their true label."""
    rng = np.random.default_rng(0)
    names = ["".join(rng.choice(list("ACGT"), 16)) + "-1" for _ in range(cells.n_obs)]
    number = np.where(cells.obs["IFN_class"] == "Stim", 1, 2) + 2 * rng.integers(2, size=cells.n_obs)
    counts = AnnData(cells.X, pd.DataFrame(index=names), cells.var[[]])
    return counts, pd.Series([f"Bar{n}" for n in number], names, name="tag"), cells.obs["IFN_class"].tolist()


@pytest.fixture
def write(tmp_path):
    def write_(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write_


def tag_counts(tags, background=3):
    rng, chosen = np.random.default_rng(1), pd.get_dummies(tags)
    return chosen * rng.lognormal(6, 0.3, chosen.shape).astype(int) + rng.poisson(background, chosen.shape)


def write_10x(counts, path, kinds=None):
    matrix, kinds = sparse.csc_matrix(counts.X.T, dtype=int), kinds or ["Gene Expression"] * counts.n_vars
    features = {"id": [f"id{at}" for at in range(counts.n_vars)], "name": counts.var_names, "feature_type": kinds}
    if path.suffix == ".h5":
        arrays = {name: getattr(matrix, name) for name in ("data", "indices", "indptr", "shape")}
        texts = {"barcodes": counts.obs_names} | {f"features/{key}": own for key, own in features.items()}
        with h5py.File(path, "w") as file:
            for name, values in (arrays | {key: np.array(list(own), "S") for key, own in texts.items()}).items():
                file[f"matrix/{name}"] = values
        return path
    path.mkdir()
    ending = ".gz" * (path.name == "zipped")
    with (gzip.open if ending else open)(path / f"matrix.mtx{ending}", "wb") as file:
        mmwrite(file, matrix)
    for name, table in {"features": features, "barcodes": counts.obs_names}.items():
        pd.DataFrame(table).to_csv(path / f"{name}.tsv{ending}", sep="\t", header=False, index=False)
    return path


def test_remarks_beside_barcode_counts_are_passed_over(run, write):
    counts, tags, truth = run
    screen = iw.read_screen(counts, tag_counts(tags).assign(remarks="checked"), write("sheet.csv", SHEET))
    assert (screen.obs["IFN_class"] == truth).mean() > 0.95


def test_a_row_of_totals_is_no_condition(run, write):
    counts, tags, truth = run
    screen = iw.read_screen(counts, tags, write("sheet.csv", f"{SHEET}Total,2\n"))
    assert screen.obs["IFN_class"].tolist() == truth


@pytest.mark.parametrize("name", ["run.h5", "run.h5ad", "zipped", "plain"])
def test_counts_in_any_format_become_a_screen_that_trains(run, write, tmp_path, name):
    counts, tags, truth = run
    counts.write_h5ad(tmp_path / name) if name.endswith("h5ad") else write_10x(counts, tmp_path / name)
    screen = iw.read_screen(tmp_path / name, write("tags.csv", tags[::-1].to_csv()), write("sheet.csv", SHEET))
    assert screen.obs["IFN_class"].tolist() == truth
    assert (screen.X != counts.X).nnz == 0
    assert set(screen.obs["batch"]) == {name.partition(".")[0]}
    assert iw.train(screen, steps=2).pathways == ["IFN"]


def test_unmatched_cells_are_reported_and_are_not_controls(run, write, reloaded):
    counts, tags, truth = run
    tags.iloc[:6] = ["Doublet", "Negative", "Bar9", "Bar1|Bar2", "", "Bar1"]
    tags = pd.concat([tags.drop(tags.index[6]), pd.Series("Bar2", tags.index[5:6])])
    with pytest.warns(iw.IrisWarning, match=r"7 of 300 cells match no condition.*lacks 'Bar9'\. No cell has 'Bar5'"):
        screen = reloaded(iw.read_screen(counts, tags, write("sheet.csv", f"{SHEET}Bar5,off\n")))
    assert screen.obs["IFN_class"][:7].isna().all()
    assert screen.obs["IFN_class"][7:].tolist() == truth[7:]
    assert screen.obs["iris_match"][:3].tolist() == ["doublet", "no barcode", "barcode not in the sheet"]
    (learned,) = iw.train(screen, steps=2).labels
    assert learned.stimulated + learned.control == 293
    assert counts.obs.columns.empty


@pytest.mark.parametrize(
    "saved",
    [
        lambda tags: tags.rename(lambda name: name[:-2]).to_csv(header=False),
        lambda tags: "x\n" + tags.rename(lambda name: f"run1_{name[:-2]}.1").to_csv(sep="\t", header=False),
        lambda tags: "My run\n\n" + tags.str.replace("Bar", "bar_0").reset_index().iloc[:, ::-1].to_csv(sep=";"),
        lambda tags: tag_counts(tags).assign(nUMI=900, nUMI_total=1000).to_csv(),
        lambda tags: tag_counts(tags, 0).to_csv(index_label=False),
        lambda tags: tag_counts(tags).add_suffix("-GGAGAAGA").assign(unmapped=5).T.to_csv(),
        lambda tags: (tag_counts(tags) * [1, 1, 1, 80] + [0, 0, 0, 200]).to_csv(),
        lambda tags: (tag_counts(tags) / 1000).assign(Assignment=tags).to_csv(),
    ],
    ids=[
        "no header",
        "R and a prefix",
        "title and spelling",
        "deMULTIplex counts",
        "no background",
        "CITE-seq-Count",
        "one sticky",
        "multi",
    ],
)
def test_barcode_tables_are_read_as_pipelines_write_them(run, write, saved):
    counts, tags, truth = run
    labels = iw.read_screen(counts, write("tags.csv", saved(tags)), write("sheet.csv", SHEET)).obs["IFN_class"]
    assert labels.notna().mean() > 0.97
    assert labels.dropna().tolist() == np.compress(labels.notna(), truth).tolist()


@pytest.mark.parametrize("columns", [["HTO_secondID", "HTO_maxID", "hash.ID"], ["HTO_maxID", "droplet_type"]])
def test_a_cells_likeliest_barcode_does_not_label_a_doublet(run, write, columns):
    counts, tags, truth = run
    kind = pd.Series(["Doublet", "Negative", "Singlet"] * 100, tags.index)
    table = {"HTO_secondID": "Bar1", "HTO_maxID": tags, "hash.ID": tags.where(kind == "Singlet", kind)}
    table = pd.DataFrame(table).assign(droplet_type=kind)
    labels = iw.read_screen(counts, table[columns], write("sheet.csv", SHEET)).obs["IFN_class"]
    assert labels.dropna().tolist() == truth[2::3]
    with pytest.raises(iw.InputError, match="could be the calls: 'HTO_secondID', 'HTO_maxID'"):
        iw.read_screen(counts, table[["HTO_secondID", "HTO_maxID"]], write("sheet.csv", SHEET))


@pytest.mark.parametrize(
    "header",
    [
        "barcode,CHIR stage 1,CHIR stage 2,CHIR lot",
        "barcode,CHIR_1,CHIR_2,",
        ",Step 1,Step 2,Other\nbarcode,Wnt,Wnt,lot",
    ],
)
def test_only_the_last_step_labels_a_cell(run, write, header):
    rows = "".join(f"Bar{n},on,{n % 2},{'1234' * header.endswith('lot')}\n" for n in range(1, 5))
    obs = iw.read_screen(*run[:2], write("sheet.csv", f"{header}\n{rows}")).obs
    assert obs["Wnt_class"].tolist() == run[2]
    assert set(obs["Wnt_step1"]) == {"Stim"}


def test_barcode_counts_among_the_features_are_demultiplexed_with_their_doublets(run, write, tmp_path):
    counts, tags, truth = run
    hashed = tag_counts(tags)
    hashed.iloc[:10], hashed.iloc[10:15] = [400, 400, 2, 3], 0
    both = concat([counts, AnnData(hashed.astype("f4"))], axis=1)
    path = write_10x(both, tmp_path / "run.h5", ["Gene Expression"] * counts.n_vars + ["Multiplexing Capture"] * 4)
    obs = iw.read_screen(path, None, write("sheet.csv", SHEET)).obs
    assert obs["iris_match"][:15].tolist() == ["doublet"] * 10 + ["no barcode"] * 5
    assert (obs["IFN_class"][15:] == truth[15:]).mean() > 0.97


def test_a_plate_map_with_barcodes_filled_in_is_the_condition_sheet(run, tmp_path):
    counts, tags, _ = run
    plates = iw.plate_map(iw.design_screen(["Wnt"], 2, factorial=True), 24).assign(barcode=sorted(set(tags)))
    screen = iw.read_screen(counts, tags, iw.export_plate_map(plates, tmp_path / "map.xlsx"), name="d4")
    wells = plates.set_index("barcode").loc[tags]
    assert (screen.obs["Wnt_class"] == "Stim").tolist() == (wells["Wnt step 2"] == "on").tolist()
    assert (screen.obs["Wnt_step1"] == "Stim").tolist() == (wells["Wnt step 1"] == "on").tolist()
    assert screen.obs["condition"].tolist() == wells["condition"].tolist()
    assert screen.obs.filter(like="_class").columns.tolist() == ["Wnt_class"]


def test_reagents_doses_and_unknown_values_become_labels(run, write):
    counts, tags, _ = run
    sheet = """Screen 3;;;;;;
Sample barcode;CHIR (µM);C59;BMP4;NOTCH;control;A83-01
Bar1;2,5;0;30 ng/ml;1;yes;1
Bar2;0;1;;0;no;0
Bar3;0;0;0;unknown;no;1
Bar4;3;1;-;0;no;0
"""
    obs = iw.read_screen(counts, tags, write("sheet.csv", sheet)).obs
    labels = obs.drop_duplicates("iris_barcode").sort_values("iris_barcode").filter(like="_class")
    assert labels.astype(object).fillna("").to_dict("list") == {
        "Wnt_class": ["Stim", "Ctrl", "Ctrl", ""],
        "Bmp_class": ["Stim", "", "Ctrl", "Ctrl"],
        "NOTCH_class": ["Stim", "Ctrl", "", "Ctrl"],
    }
    assert {"control", "A83-01"} <= set(obs)


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("name,Wnt\nBar1,on\n", "headed barcode"),
        ("barcode,note\nBar1,hello\n", "lists no signals"),
        ("barcode,Wnt\nBar1,on\nBar2,\n", "has empty cells, and none that say off"),
        ("barcode,Wnt\nBar1,on\nBar2,maybe\n", "'maybe' in row 3"),
        ("barcode,Wnt\nBar1,on\nBar01,off\n", "'Bar1' has different signals"),
        ("barcode,Wnt,Wnt\nBar1,on,off\n", "Several columns"),
        ("barcode,CHIR,CHIR.1\nBar1,on,off\n", "both give Wnt"),
        ("barcode,Wnt (first),Wnt (second)\nBar1,on,off\n", "both give Wnt"),
        ("barcode,Nodal KO\nBar1,yes\nBar2,no\n", "what the column 'Nodal KO' does"),
        ("barcode,sample,Wnt\nBar1,Bar2,on\nBar2,Bar1,off\n", "fit both"),
        ("barcode,Wnt\nA1,on\nA2,off\n", "Name the barcodes alike"),
    ],
)
def test_a_sheet_that_could_mislabel_cells_is_refused(run, write, sheet, cause):
    with pytest.raises(iw.InputError, match=cause):
        iw.read_screen(*run[:2], write("sheet.csv", sheet))


def test_files_of_another_run_or_of_no_counts_are_refused(run, write):
    (counts, tags, _), sheet = run, write("sheet.csv", SHEET)
    with pytest.raises(iw.InputError, match="names none of the cells"):
        iw.read_screen(counts, tags.rename(lambda name: name[::-1]), sheet)
    with pytest.raises(iw.InputError, match="cannot be read"):
        iw.read_screen(write("run.h5", "text"), tags, sheet)
    with pytest.raises(iw.InputError, match="raw, whole counts"):
        iw.read_screen(counts, np.log1p(tag_counts(tags)), sheet)
