"""Write small scANVI checkpoints, and scvi-tools' own predictions, with the scvi-tools that is installed.

Usage: python scripts/write_scanvi_checkpoints.py tests/model/checkpoints

It makes a folder named for the version. The cells are simulated. The script imports nothing from
iris_widgets, so that it runs in an environment as old as the release. For 0.20.3, on Python 3.11:

    pip install scvi-tools==0.20.3 "numpy<2" anndata==0.9.2 "pandas<2.1" "scipy<1.12" "setuptools<80" requests
        jax==0.4.13 jaxlib==0.4.13 flax==0.7.0 optax==0.1.5 chex==0.1.7 numpyro==0.12.1 orbax-checkpoint==0.2.6
        ml_dtypes==0.2.0 mudata==0.2.3 "torchmetrics<1"

For 1.1.2, then add: pip install --no-deps scvi-tools==1.1.2 lightning==2.1.4
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import scvi
from anndata import AnnData

ARCHITECTURES = {
    "Wnt": {"n_layers": 2, "n_hidden": 16, "n_latent": 4},
    "RA": {"n_layers": 1, "n_hidden": 12, "n_latent": 6},
}
# With a previous symbol beside its successor, and a spike-in: both must keep their own inputs.
GENES = ["AXIN2", "CYP26A1", "SEPT7", "SEPTIN7", "ERCC-00002", *(f"ZNF{number}" for number in range(500, 555))]


def simulated_cells(cells: int = 600) -> AnnData:
    rng = np.random.default_rng(0)
    on = rng.random((cells, len(ARCHITECTURES))) < 0.5
    log_mean = rng.normal(1, 0.7, len(GENES)) + on @ rng.normal(0, 0.6, (len(ARCHITECTURES), len(GENES)))
    obs = pd.DataFrame(
        {"batch": np.arange(cells) % 3 + 1, "celltype": rng.choice(["a", "b"], cells), "species": "mouse"},
        index=[f"cell{row}" for row in range(cells)],
    )
    for pathway, column in zip(ARCHITECTURES, on.T, strict=True):
        obs[f"{pathway}_class"] = np.where(obs["batch"] == 3, "unknown", np.where(column, "Stim", "Ctrl"))
    counts = rng.poisson(np.exp(log_mean + rng.normal(0, 0.3, (cells, 1)))).astype(np.float32)
    return AnnData(counts, obs, pd.DataFrame(index=GENES), layers={"counts": counts})


def main(parent: Path) -> None:
    scvi.settings.seed = 0
    folder, adata = parent / scvi.__version__, simulated_cells()
    expected = adata[:100].to_df().astype(int)
    for pathway, architecture in ARCHITECTURES.items():
        scvi.model.SCVI.setup_anndata(
            adata, layer="counts", batch_key="batch", categorical_covariate_keys=["celltype", "species"]
        )
        vae = scvi.model.SCVI(adata, gene_likelihood="zinb", **architecture)
        vae.train(max_epochs=100)
        model = scvi.model.SCANVI.from_scvi_model(vae, labels_key=f"{pathway}_class", unlabeled_category="unknown")
        model.train(max_epochs=30)
        model.save(str(folder / pathway), overwrite=True)
        expected[f"p_{pathway}"] = model.predict(soft=True)["Stim"].to_numpy()[:100]
    expected.to_csv(folder / "expected.csv")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
