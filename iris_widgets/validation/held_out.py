"""The held-out cells with every method's scores, and their stored form."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from iris_widgets.data.storage import Rows
from iris_widgets.data.store import Record
from iris_widgets.metrics import Doubles
from iris_widgets.model.inference import Floats
from iris_widgets.validation.runs import CHANCE, METHODS, Answer, Answers, Run


@dataclass(frozen=True, eq=False)
class Scored:
    """The cells that have both a label and a score, by their `places` among all held-out cells.

    `calls` are 1 or 0; a half for chance, which tosses a coin; and NaN if there is no threshold.
    """

    places: NDArray[np.intp]
    on: NDArray[np.bool_]
    scores: Floats
    calls: Doubles

    @staticmethod
    def joined(parts: "list[Scored]") -> "Scored":
        """Put several folds together."""
        return Scored(
            *(np.concatenate(arrays) for arrays in zip(*(vars(part).values() for part in parts), strict=True))
        )


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The `rows` of all `folds`, one after another, with the number of each one's `fold` and its `labels`."""

    folds: list[str]
    pathways: list[str]
    rows: Rows
    fold: NDArray[np.intp]
    labels: NDArray[np.int8]
    answers: Answers

    def each(self) -> Iterator[tuple[Run, str, Answer, Scored]]:
        """Go through the answers by method, pathway, fold and seed."""
        for method in METHODS:
            for pathway in self.pathways:
                for run in sorted(run for run in self.answers if run.method == method):
                    yield run, pathway, self.answers[run][pathway], self.scored(run, pathway)

    def scored(self, run: Run, pathway: str) -> Scored:
        """Set an answer beside the truth."""
        answer = self.answers[run][pathway]
        places = np.flatnonzero(self.fold == run.fold)[: len(answer.scores)]
        labels = self.labels[places, self.pathways.index(pathway)]
        usable = (labels >= 0) & ~np.isnan(answer.scores)
        scores = answer.scores[usable]
        calls = (scores.astype(float) > answer.threshold).astype(float)
        if np.isnan(answer.threshold):
            calls[:] = 0.5 if run.method == CHANCE else np.nan
        return Scored(places[usable], labels[usable] == 1, scores, calls)

    def stored(self) -> tuple[pd.DataFrame, dict[str, NDArray[Any]]]:
        """Return a table of the answers, and the arrays that `restored` needs with it."""
        flat = [(run, name, answer) for run, answers in self.answers.items() for name, answer in answers.items()]
        table = pd.DataFrame(
            [vars(run) | vars(a) | {"pathway": name, "scores": len(a.scores)} for run, name, a in flat]
        )
        scores = np.concatenate([answer.scores for _, _, answer in flat])
        return table, {"rows": self.rows, "fold": self.fold, "labels": self.labels, "scores": scores}

    @staticmethod
    def restored(record: Record) -> "HeldOut":
        """Read an evaluation's record."""
        table, arrays, answers = record.tables["answers"], record.arrays, Answers()
        scores = np.split(arrays["scores"], np.cumsum(table["scores"].to_numpy())[:-1])
        for row, own in zip(table.to_dict("records"), scores, strict=True):
            answer = Answer(own, row["threshold"], row["setting"], row["reason"])
            answers.setdefault(Run(row["fold"], row["seed"], row["method"]), {})[row["pathway"]] = answer
        names = record.params["folds"], record.params["pathways"]
        return HeldOut(*names, arrays["rows"], arrays["fold"], arrays["labels"], answers)
