from itertools import product

import numpy as np
import openpyxl
import pytest
from scipy.spatial.distance import cdist, pdist

import iris_widgets as iw
from iris_widgets.protocols.spacing import most_words

CONTROLS = {
    name: [f"Bmp+ {more}", f"Bmp+ Fgf+ {more}"]
    for name, more in {"cardiac": "", "pFG": "RA+", "aFG": "RA+ Shh+", "Shh": "Shh+"}.items()
}


def words(design, kind=None):
    own = design if kind is None else design[design["kind"] == kind]
    return own["on"].to_numpy(int).reshape(own["condition"].nunique(), -1)


@pytest.mark.parametrize("seed", range(8))
def test_the_papers_screen_is_found_whatever_the_seed(seed):
    design = iw.design_screen(steps=2, controls=CONTROLS, flips=38, random=54, min_distance=4, seed=seed)
    assert design.drop_duplicates("condition")["kind"].value_counts(sort=False).tolist() == [4, 38, 54]
    assert pdist(words(design), "cityblock").min() == 1
    assert (cdist(words(design, "flip"), words(design, "control"), "cityblock").min(1) == 1).all()
    assert pdist(words(design, "random"), "cityblock").min() == 4
    assert np.abs(words(design, "random").mean(0) - 0.5).max() < 0.15


@pytest.mark.parametrize(
    ("steps", "distance", "wanted"), [(2, 4, 128), (2, 3, 250), (3, 8, 64), (5, 10, 200), (1, 1, 64)]
)
def test_dense_requests_are_met(steps, distance, wanted):
    found = words(iw.design_screen(steps=steps, random=wanted, min_distance=distance))
    assert len(found) == wanted
    assert pdist(found, "cityblock").min() >= distance


def test_a_request_beyond_a_bound_is_refused_and_one_within_it_says_how_many_were_found():
    with pytest.raises(iw.InputError, match="at most 144"):
        iw.design_screen(steps=2, random=145)
    with pytest.warns(iw.IrisWarning, match="Only 128 of the 140"):
        assert len(words(iw.design_screen(steps=2, random=140))) == 128


def test_the_bounds_are_the_sizes_of_codes_that_are_known_to_be_largest():
    known = {(7, 3): 16, (8, 4): 16, (6, 4): 4, (23, 7): 4096, (15, 5): 256, (5, 1): 32, (9, 2): 256, (3, 4): 1}
    assert {code: most_words(*code) for code in known} == known


def test_a_factorial_has_every_combination_alone_or_on_each_control():
    assert {*map(tuple, words(iw.design_screen(["A", "B"], 2, factorial=True)))} == set(product([0, 1], repeat=4))
    design = iw.design_screen(steps=2, controls=CONTROLS, factorial={2: ["WNT", "Bmp", "Fgf", "TgfB"]})
    assert len(np.unique(words(design), axis=0)) == len(words(design)) == 64
    assert len(np.unique(words(design)[:, :6], axis=0)) == 4


def test_a_proposed_protocol_can_be_a_control(traced):
    design = iw.design_screen(steps=2, controls={"heart": iw.propose_protocol(traced)}, flips=True)
    assert design.query("kind == 'control' and on")["pathway"].tolist() == ["Bmp", "Fgf", "RA", "Bmp"]
    assert len(words(design, "flip")) == 12


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "no conditions"),
        ({"steps": 5, "factorial": True}, "limit is 4,096"),
        ({"flips": True}, "no controls"),
        ({"steps": 2, "controls": CONTROLS, "flips": 41}, "between 0 and 40"),
        ({"controls": CONTROLS}, "has 2 steps, and the screen has 1"),
        ({"controls": {"a": ["Wnt+"], "b": [["WNT"]]}}, "'a' and 'b' are the same"),
        ({"factorial": True, "random": 1}, "at most 0"),
    ],
)
def test_a_design_that_cannot_be_made_is_refused(options, cause):
    with pytest.raises(iw.InputError, match=cause):
        iw.design_screen(**options)


@pytest.mark.parametrize(("wells", "last", "plates"), [(24, "D6", 4), (96, "H12", 1)])
def test_plates_hold_each_replicate_whole_in_its_own_order(tmp_path, wells, last, plates):
    design = iw.design_screen(["=A", "B/β", "C", "D", "E"], factorial=True)
    table = iw.plate_map(design, wells, replicates=3)
    assert (table["well"].iloc[-1], table["plate"].max()) == (last, plates)
    assert not table.duplicated(["plate", "well"]).any()
    assert len({tuple(own) for _, own in table.groupby("replicate")["condition"]}) == 3
    on = design.query("pathway == 'B/β'").set_index("condition")["on"]
    assert ((table["B/β step 1"] == "on") == table["condition"].map(on)).all()
    assert (table["condition"].value_counts() == 3).all()
    book = openpyxl.load_workbook(iw.export_plate_map(table, tmp_path / "map.xlsx"))
    assert book["Plate 1"]["C2"].value.startswith(table["condition"][1])
    assert "f" not in {cell.data_type for page in book for row in page for cell in row}
