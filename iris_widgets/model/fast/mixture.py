"""Tell control from stimulated cells by the shape of their responses, whatever share is stimulated.

Responses are on a scale on which the screens' controls are at 0 and their stimulated cells at 1.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, gammaincinv, logit

from iris_widgets.model.inference import Doubles

_WORTH_CELLS = 50
"""The shape is only roughly right, so however many cells there are, they outweigh the priors no more than these."""

_USUAL_RESPONSE, _RESPONSE_DOUBT = 0.6, 0.5
"""Part of a response is particular to the screens' cells. The doubt is a standard deviation of the logarithm."""

_MOST_TONIC, _TONIC_LEVEL = 0.08, 0.25
"""Some untreated cells signal a little by themselves. They are not a small stimulated group."""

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
        densities = self.densities(within)
        stimulated = densities[:, 2:].sum(1)
        # The weakest responders pass for controls, so the fitted share is too low.
        probability = 2 * stimulated / (densities.sum(1) + stimulated)
        densities = self.densities(values)
        return probability, densities[:, 2:] @ _strengths(self.variation) / densities.sum(1)


def fit_mixture(values: Doubles, doubt: float, variation: float, unshared: float, start: Mixture | None) -> Mixture:
    """Find the most probable mixture, given that the baseline is 0 give or take `doubt`.

    Two clear groups settle it by themselves. One group is all control or all stimulated, by where it lies.
    `unshared` is the part of the variance that the responding genes do not have in common. That is noise, not
    differences in strength, and the more of it there is, the larger a response must be to be believed.
    """
    quantiles, worth = np.quantile(values, _QUANTILES), min(len(values), _WORTH_CELLS)

    def mixture(point: Doubles) -> Mixture:
        return Mixture(point[0], np.exp(point[1]), np.exp(point[2]), expit(point[3]), point[4], variation)

    def surprise(point: Doubles) -> float:
        prior = (point[0] / doubt) ** 2 + ((point[1] - np.log(_USUAL_RESPONSE)) / _RESPONSE_DOUBT) ** 2
        return float(prior / 2 - worth * np.log(mixture(point).densities(quantiles).sum(1)).mean())

    starts = [start] if start else [_guess(quantiles, share, variation) for share in _STARTING_SHARES]
    points = [
        [each.baseline, np.log(each.response), np.log(each.noise), logit(each.share), each.tonic] for each in starts
    ]
    least_response, least_noise = np.log(unshared * np.array([_USUAL_RESPONSE, values.std()]) + 0.005)
    bounds = [(None, None), (least_response, 5), (least_noise, max(least_noise, 5)), (-4, 4), (0, _MOST_TONIC)]
    fits = [minimize(surprise, point, method="L-BFGS-B", bounds=bounds, tol=1e-5) for point in points]
    return mixture(min(fits, key=lambda fit: fit.fun).x)


def _guess(quantiles: Doubles, share: float, variation: float) -> Mixture:
    low, high = np.quantile(quantiles, [(1 - share) / 2, 1 - share / 2])
    baseline = min(low, 0) if share > 0.9 else low
    return Mixture(
        baseline, max(high - baseline, 0.2), max(quantiles.std() / 2, 0.01), share, _MOST_TONIC / 2, variation
    )


@cache
def _strengths(variation: float) -> Doubles:
    return np.asarray(gammaincinv(variation**-2, (np.arange(_STRENGTHS) + 0.5) / _STRENGTHS) * variation**2)
