"""Fitting the scorer: a conditional logit, pulled towards its priors and held to their signs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gpu_forensics.models.boosters.boosters import to_matrix
from gpu_forensics.models.scorer.weighing import INSTEAD, Cues, Scorer, prior_of

_BOUNDS = {1: (0, None), -1: (None, 0), 0: (None, None)}
_FREE_PULL = 0.1  # on a site's own cues, of which nothing is known beforehand


@dataclass
class Contest:
    """One launch's hypotheses, and how good an answer each is: 1 at best, 0 if it is wrong."""

    cues: list[dict[str, float]]
    credits: list[float]
    weight: float = 1.0


def fit_weights(
    contests: Sequence[Contest], start: Scorer, pull: float, is_a_sites: bool = False
) -> dict[str, float]:
    """Maximises the probability of all acceptable answers together.

    `pull` is what it costs to move a weight by one point from `start`, in examples.
    """
    from scipy import sparse
    from scipy.optimize import minimize

    contests = [each for each in contests if any(each.credits) and len(each.credits) > 1]
    rows = [cues for contest in contests for cues in contest.cues]
    names = sorted({name for cues in rows for name in cues})
    names = [name for name in names if is_a_sites or not name.startswith(INSTEAD)]
    if not names:
        return dict(start.weights)
    matrix = sparse.csr_array(to_matrix(rows, names))
    sizes = [len(contest.credits) for contest in contests]
    firsts = np.cumsum([0, *sizes[:-1]])
    credits = np.array([credit for contest in contests for credit in contest.credits])
    weights = np.array([contest.weight for contest in contests])
    origin = np.array([start.score({name: 1}) for name in names])
    pulls = np.array([_FREE_PULL if name.startswith(INSTEAD) else pull for name in names])

    def loss(point: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scores = matrix @ point
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, firsts), sizes)) + 1e-30
        of_all, of_right = np.add.reduceat(odds, firsts), np.add.reduceat(odds * credits, firsts)
        slopes = odds / np.repeat(of_all, sizes) - odds * credits / np.repeat(of_right, sizes)
        moved = point - origin
        return (
            weights @ np.log(of_all / of_right) + pulls @ moved**2 / 2,
            matrix.T @ (slopes * np.repeat(weights, sizes)) + pulls * moved,
        )

    bounds = [_BOUNDS[prior_of(name).sign] for name in names]
    best = minimize(loss, origin, jac=True, method="L-BFGS-B", bounds=bounds).x
    return {**start.weights, **dict(zip(names, np.round(best, 3).tolist(), strict=True))}


def fit_calibration(
    standings: Sequence[Cues], right: Sequence[bool], weights: Sequence[float]
) -> dict[str, float]:
    from sklearn.linear_model import LogisticRegression

    names = sorted({name for standing in standings for name in standing})
    regression = LogisticRegression(fit_intercept=False, max_iter=1000)
    regression.fit(to_matrix(standings, names), right, sample_weight=weights)
    return dict(zip(names, np.round(regression.coef_[0], 3).tolist(), strict=True))
