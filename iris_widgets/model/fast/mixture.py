"""Tell control from stimulated cells by the shape of their responses, whatever share is stimulated.

Responses are on a scale on which the screens' controls are at 0 and their stimulated cells at 1.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit, gammaincinv, logit

from iris_widgets.metrics import Doubles

_WORTH_CELLS = 50
"""The shape is only roughly right, so however many cells there are, they outweigh the priors no more than these."""

_USUAL_RESPONSE, _RESPONSE_DOUBT = 0.6, 0.5
"""Part of a response is particular to the screens' cells. The doubt is a standard deviation of the logarithm."""

_LEAST_RESPONSE = 0.25
"""Groups that are closer than this are cell types. So are those of which the upper one lies lower than this."""

_VARIATION_DOUBT, _MOST_VARIATION = 0.5, 0.6
"""The query's cells may respond more or less evenly than the screens' did."""

_MOST_TONIC, _TONIC_LEVEL = 0.08, 0.25
"""Some untreated cells signal a little by themselves. They are not a small stimulated group."""

_MOST_PRESUMED = 0.8
"""However many of its neighbours are stimulated, a cell at the baseline is not."""

_STRENGTHS = 6
_STARTING_SHARES = (0.03, 0.3, 0.7, 0.97)
_QUANTILES = (np.arange(200) + 0.5) / 200


@dataclass(frozen=True)
class Mixture:
    """Controls lie at `baseline`, and a `share` of the cells lie above it by `response`, on average.

    Attributes
    ----------
    noise
        The standard deviation of the controls.
    tonic
        The share of the controls that signal a little.
    variation
        The coefficient of variation of the stimulated cells' strengths, which follow a gamma distribution.
    """

    baseline: float
    response: float
    noise: float
    share: float
    tonic: float
    variation: float

    def densities(self, values: Doubles) -> Doubles:
        """Return each value's weighted density under silent controls, tonic controls, and each strength."""
        centres = self.baseline + np.append([0, _TONIC_LEVEL], self.response * _strengths(self.variation))
        # A few strengths stand for a continuum, so each is blurred into its neighbours.
        blur = np.append([0, _TONIC_LEVEL / 2], np.full(_STRENGTHS, 0.35 * self.variation * self.response))
        controls = (1 - self.share) * np.array([1 - self.tonic, self.tonic])
        weights, spread = np.append(controls, np.full(_STRENGTHS, self.share / _STRENGTHS)), np.hypot(self.noise, blur)
        squared = np.square((values[:, None] - centres) / spread)
        return np.asarray(weights / spread * (np.exp(-squared / 2) + 1e-4 / (1 + squared)))

    def posterior(self, values: Doubles) -> tuple[Doubles, Doubles]:
        """Return the probability that each cell is stimulated, and its expected strength."""
        within = np.clip(values, self.baseline, self.baseline + self.response)  # wide tails must not turn it round
        densities = replace(self, share=min(self.share, _MOST_PRESUMED)).densities(within)
        stimulated = densities[:, 2:].sum(1)
        # The weakest responders pass for controls, so the fitted share is too low.
        probability = 2 * stimulated / (densities.sum(1) + stimulated)
        densities = self.densities(values)
        return probability, densities[:, 2:] @ _strengths(self.variation) / densities.sum(1)


@dataclass(frozen=True)
class Prior:
    """What is known before the shape is looked at.

    Attributes
    ----------
    doubt, highest_baseline
        The baseline is 0, give or take the first, and no higher than the second.
    variation
        As in `Mixture`, among the screens' cells.
    unshared
        The part of the variance that the responding genes do not have in common. That is noise, not differences
        in strength, and the more of it there is, the larger a response must be to be believed.
    """

    doubt: float
    highest_baseline: float
    variation: float
    unshared: float


def fit_mixture(values: Doubles, prior: Prior, start: Mixture | None = None) -> Mixture:
    """Find the most probable mixture.

    Two clear groups settle it by themselves. One group is all control or all stimulated, by where it lies.
    """
    quantiles, worth = np.quantile(values, _QUANTILES), min(len(values), _WORTH_CELLS)

    def surprise(point: Doubles) -> float:
        mixture = _from_point(point)
        errors = (
            mixture.baseline / prior.doubt,
            np.log(mixture.response / _USUAL_RESPONSE) / _RESPONSE_DOUBT,
            max(_LEAST_RESPONSE - mixture.baseline - mixture.response, 0) / 0.01,
            np.log(mixture.variation / prior.variation) / _VARIATION_DOUBT,
        )
        return float(np.square(errors).sum() / 2 - worth * np.log(mixture.densities(quantiles).sum(1)).mean())

    least_response = max(prior.unshared * _USUAL_RESPONSE, _LEAST_RESPONSE)
    least = Mixture(-np.inf, least_response, prior.unshared * values.std() + 0.005, 0.02, 0, prior.variation / 8)
    most = Mixture(
        prior.highest_baseline, 100, values.std() + 0.01, 0.98, _MOST_TONIC, max(prior.variation, _MOST_VARIATION)
    )
    bounds = Bounds(_as_point(least), _as_point(most))
    starts = [start] if start else [_guess(quantiles, share, prior.variation) for share in _STARTING_SHARES]
    fits = [minimize(surprise, _as_point(each), method="L-BFGS-B", bounds=bounds, tol=1e-5) for each in starts]
    return _from_point(min(fits, key=lambda fit: fit.fun).x)


def _as_point(m: Mixture) -> Doubles:
    return np.array([m.baseline, np.log(m.response), np.log(m.noise), logit(m.share), m.tonic, np.log(m.variation)])


def _from_point(x: Doubles) -> Mixture:
    return Mixture(x[0], np.exp(x[1]), np.exp(x[2]), expit(x[3]), x[4], np.exp(x[5]))


def _guess(quantiles: Doubles, share: float, variation: float) -> Mixture:
    low, high = np.quantile(quantiles, [(1 - share) / 2, 1 - share / 2])
    baseline = min(low, 0) if share > 0.9 else low
    return Mixture(
        baseline, max(high - baseline, 0.2), max(quantiles.std() / 2, 0.01), share, _MOST_TONIC / 2, variation
    )


@lru_cache(maxsize=4)
def _strengths(variation: float) -> Doubles:
    return np.asarray(gammaincinv(variation**-2, (np.arange(_STRENGTHS) + 0.5) / _STRENGTHS) * variation**2)
