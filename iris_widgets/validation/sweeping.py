"""Try sizes of the network, and find those that do best on held-out screens."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING, Any, Unpack

import pandas as pd
from anndata import AnnData

from iris_widgets.cluster import check_client
from iris_widgets.data import keys, store
from iris_widgets.data.basis import basis_with_groups
from iris_widgets.data.columns import as_list
from iris_widgets.data.labels import PathwayLabels
from iris_widgets.errors import InputError, whole_number
from iris_widgets.model.settings import LARGEST, FastSettings, Settings
from iris_widgets.progress import Listener, Progress, reporting
from iris_widgets.validation.context import interim_key, resumable
from iris_widgets.validation.runs import IRIS, Run
from iris_widgets.validation.scoring import METRICS, run_table
from iris_widgets.validation.study import Study, StudyOptions, check_study
from iris_widgets.validation.trials import Trial, finished

if TYPE_CHECKING:
    from distributed import Client

SIZES = list(LARGEST)
GRID = {"n_layers": (1, 2), "n_hidden": (32, 64, 256), "n_latent": (10, 32)}
MOST_ARCHITECTURES = 200
_COLUMNS = [*SIZES, "pathway", "fold", *METRICS, "reason"]


@dataclass(frozen=True, eq=False)
class Sweep:
    """What `sweep` returns.

    Attributes
    ----------
    metrics
        `auroc`, `auprc` and `f1` for each `n_layers`, `n_hidden`, `n_latent`, `pathway` and `fold`, with the
        `reason` for any missing value.
    scores
        The mean `auprc` over the folds, for each architecture that has all folds and each `pathway`, and
        whether it is the one that `best` has.
    best
        The `architecture` argument of `train` that did best: for each pathway in the paper's recipe, and
        for their mean in the fast one, where they share a network. None until an architecture has all folds.
    """

    metrics: pd.DataFrame
    scores: pd.DataFrame
    best: dict[str, Any] | None


def sweep(
    screens: AnnData,
    pathways: PathwayLabels | None = None,
    *,
    n_layers: Iterable[int] = GRID["n_layers"],
    n_hidden: Iterable[int] = GRID["n_hidden"],
    n_latent: Iterable[int] = GRID["n_latent"],
    into: AnnData | None = None,
    client: "Client | None" = None,
    progress: bool | Progress = True,
    **options: Unpack[StudyOptions],
) -> Sweep:
    """Train every combination of sizes on every fold, and rank them by held-out AUPRC. Writes the record `sweep`.

    The other arguments are those of `evaluate`; as there, finished fits are stored and not repeated. The
    winner's score is optimistic, because it was chosen by it. The paper tries 1 to 3 layers; 32, 64, 128,
    256 and 1,024 hidden units; and 10, 20, 30, 50 and 60 latent dimensions.
    """
    store.check_writable(home := screens if into is None else into)
    check_client(client)
    grid = {
        key: sorted({whole_number(size, key, 1, LARGEST[key]) for size in as_list(sizes)})
        for key, sizes in zip(SIZES, (n_layers, n_hidden, n_latent), strict=True)
    }
    if not 0 < (size := len(grid["n_layers"]) * len(grid["n_hidden"]) * len(grid["n_latent"])) <= MOST_ARCHITECTURES:
        raise InputError(f"These sizes make {size:,} architectures. Give sizes that make 1 to {MOST_ARCHITECTURES}.")
    if options.get("architecture") is not None:
        raise InputError("A sweep sets the architecture itself. Give n_layers=, n_hidden= and n_latent= instead.")

    with reporting(progress) as reporter:
        study = check_study(screens, pathways, reporter, **options)
        held, names = study.held_out(), [fold.name for fold in study.folds]
        if not any(
            {0, 1} <= set(study.labels[pathway][fold.test])
            for fold, learned in zip(study.folds, study.learned, strict=True)
            for pathway in learned
        ):
            raise InputError("No fold holds out both stimulated and control cells, so none has an AUPRC. Set holdout=.")
        params = {"arguments": study.arguments | grid, "digest": study.digest(reporter), "own": home is screens}
        params |= {"query": study.query, "basis": basis_with_groups(screens, study.columns)}
        wanted: list[tuple[Any, ...]] = list(product(*grid.values(), names))
        done: dict[Any, pd.DataFrame] = {}
        for earlier in resumable(home, keys.SWEEP_RECORD, str(params["digest"])):
            done |= {key: rows for key, rows in earlier.tables["metrics"].groupby([*SIZES, "fold"]) if key in wanted}

        def keep() -> Sweep:
            metrics = pd.concat([done[key] for key in wanted if key in done], ignore_index=True)
            result = _ranked(metrics, len(names), isinstance(study.settings, FastSettings))
            complete = len(done) == len(wanted)
            store.write(
                home,
                keys.SWEEP_RECORD if complete else interim_key(home, keys.SWEEP_RECORD),
                params | {"best": result.best, "done": len(done), "total": len(wanted), "complete": complete},
                tables={"metrics": result.metrics, "scores": result.scores},
                progress=reporter if complete else Listener(reporter),
            )
            if complete:
                store.remove(home, keys.named(keys.UNFINISHED_RECORD, keys.SWEEP_RECORD))
            return result

        left = [key for key in wanted if key not in done]
        trials = [Trial((Run(names.index(key[-1]), study.seed, IRIS),), {}, _sized(study, key)) for key in left]
        for number, answers in finished(study, trials, client, reporter):
            sizes = dict(zip(SIZES, left[number], strict=False))
            done[left[number]] = run_table(replace(held, answers=answers)).assign(**sizes)[_COLUMNS]
            if len(done) < len(wanted):
                keep()
        return keep()


def _sized(study: Study, key: tuple[Any, ...]) -> Settings:
    sizes = dict(zip(SIZES, key, strict=False))
    if isinstance(study.settings, FastSettings):
        return replace(study.settings, architecture=sizes)
    return replace(study.settings, architecture=dict.fromkeys(study.labels, sizes))


def _ranked(metrics: pd.DataFrame, folds: int, shared: bool) -> Sweep:
    """Choose among the architectures that have all folds. Of equals, the smallest wins."""
    whole = metrics[metrics.groupby(SIZES)["fold"].transform("nunique") == folds]
    scores = whole.groupby([*SIZES, "pathway"], sort=False)["auprc"].mean().dropna().reset_index()
    if scores.empty:
        return Sweep(metrics, scores.assign(best=False), None)
    merit = scores.groupby(SIZES)["auprc"].transform("mean") if shared else scores["auprc"]
    winners = scores.loc[merit.groupby(scores["pathway"], sort=False).idxmax()]
    best: dict[Any, Any] = winners.set_index("pathway")[SIZES].to_dict("index")
    marked = scores.assign(best=scores.index.isin(winners.index))
    return Sweep(metrics, marked, next(iter(best.values())) if shared else best)
