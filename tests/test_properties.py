"""What must hold for any input. The examples are drawn from a fixed seed."""

import anndata
import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import iris_widgets as iw
from iris_widgets.data import keys, store
from iris_widgets.data.genes import identify_genes
from iris_widgets.data.species import bundled
from iris_widgets.model.codes import code_label, combination_codes, parse_code

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=60)
HUMAN = bundled("human").query("ensembl.str.fullmatch('ENSG\\d+') and symbol.str.fullmatch('[A-Z]{3,}\\d*')")
HUMAN = HUMAN.drop_duplicates("ensembl", keep=False)
WRITINGS = ["{symbol}", "{ensembl}", "{ensembl}.7", "GRCh38_{symbol}", "{ensembl}.2|{symbol}", "{symbol}__chr7"]
TEXT = st.text(st.characters(categories=["L", "N", "P", "S"]) | st.just(" "), min_size=1, max_size=20).filter(str.strip)
PROBABILITIES = st.sampled_from([0, 0.25, 0.5, 0.50001, 1, np.nan])


@SEEDED
@given(st.integers(0, 2**32), st.sampled_from(WRITINGS))
def test_genes_are_the_same_however_they_are_written_and_ordered(seed, writing):
    genes = HUMAN.sample(80, random_state=np.random.default_rng(seed))
    names = [writing.format(**gene) for gene in genes.to_dict("records")]
    assert identify_genes(pd.DataFrame(index=names)).table["gene"].tolist() == genes["symbol"].tolist()


@SEEDED
@given(arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=70), elements=PROBABILITIES))
def test_a_code_says_which_probabilities_are_over_a_half_and_is_missing_if_any_is(probabilities):
    pathways = [f"P{number}" for number in range(probabilities.shape[1])]
    expected = [
        None if np.isnan(row).any() else " ".join(f"P{at}{'+' if p > 0.5 else '-'}" for at, p in enumerate(row))
        for row in probabilities
    ]
    assert [None if pd.isna(code) else code for code in combination_codes(pathways, probabilities)] == expected


@SEEDED
@given(st.dictionaries(st.from_regex(r"[A-Za-zβ][\w/ .-]{0,8}\w", fullmatch=True), st.booleans(), min_size=1))
def test_a_written_code_is_read_back(calls):
    assert parse_code(code_label(list(calls), calls.values()), list(calls)) == calls


@SEEDED
@given(name=TEXT, texts=st.lists(TEXT, max_size=4), number=st.floats(allow_nan=False), mask=arrays(bool, 5))
def test_any_name_text_and_number_survive_an_h5ad_file(tmp_path_factory, name, texts, number, mask):
    adata = anndata.AnnData(np.ones((5, 2), np.float32))
    iw.select(adata, mask, name=name)
    table = pd.DataFrame({"text": pd.Series(texts, dtype=object), "number": number})
    store.write(adata, key := keys.named(keys.PROTOCOL_RECORD, name), {name: [texts, number]}, tables={"steps": table})
    again = anndata.read_h5ad(iw.save(adata, tmp_path_factory.getbasetemp() / "any.h5ad", progress=False))
    assert np.array_equal(again.obs[keys.named(keys.SELECTED, name)], mask)
    assert store.read(again, key).params == {name: [texts, number]}
    assert store.read(again, key).tables["steps"].to_dict("list") == table.to_dict("list")
