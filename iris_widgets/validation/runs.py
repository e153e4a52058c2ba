"""The methods that are compared, and what one of them makes of a fold's held-out cells."""

from dataclasses import dataclass, field

import numpy as np

from iris_widgets.model.inference import Floats

IRIS = "IRIS"
WITHOUT_QUERY, WITHOUT_ADDED, SHUFFLED = "IRIS without query", "IRIS without added cells", "shuffled labels"
RESPONSE_GENES, PROGENY = "response genes", "PROGENy"
ELASTIC_NET, SVM, FOREST = "elastic net", "SVM", "random forest"
CHANCE = "chance"

NETWORKS = (IRIS, WITHOUT_QUERY, WITHOUT_ADDED, SHUFFLED)
CLASSIFIERS = (ELASTIC_NET, SVM, FOREST)
UNTRAINED = (RESPONSE_GENES, PROGENY, CHANCE)
"""These draw no random numbers, so they are run once however many seeds there are."""

METHODS = (IRIS, WITHOUT_QUERY, WITHOUT_ADDED, RESPONSE_GENES, PROGENY, *CLASSIFIERS, SHUFFLED, CHANCE)
DEFAULT_METHODS = (IRIS, RESPONSE_GENES, PROGENY, *CLASSIFIERS, CHANCE)
GIVE_PROBABILITIES = (*NETWORKS, FOREST)


@dataclass(frozen=True, eq=False)
class Answer:
    """One method's `scores` of a fold's held-out cells for one pathway, or the `reason` that it has none.

    A score above the `threshold` is a call. `setting` says what tuning chose, or what was matched.
    """

    scores: Floats = field(default_factory=lambda: np.empty(0, np.float32))
    threshold: float = np.nan
    setting: str = ""
    reason: str = ""


@dataclass(frozen=True, order=True)
class Run:
    """A method on one fold, which is given by its number, with one seed."""

    fold: int
    seed: int
    method: str


Answers = dict[Run, dict[str, Answer]]
"""For each run, the answer for each pathway."""
