"""A ranker for who, and a classifier for what. Both read the candidates' vectors."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from gpu_forensics.features.vectors.candidates import Vector
from gpu_forensics.models.boosters.library import Booster, Matrix


@dataclass
class Prediction:
    scores: list[float]  # the ranker's, one for each candidate
    classes: dict[tuple[str, bool], float]  # by the fault, and whether anyone is accused


@dataclass(frozen=True, eq=False)
class Boosters:
    ranker: str  # as LightGBM's text
    classifier: str
    ranker_features: list[str]
    classifier_features: list[str]
    classes: list[tuple[str, bool]]

    @cached_property
    def loaded(self) -> tuple[Booster, Booster]:
        return Booster(self.ranker), Booster(self.classifier)

    def predict(self, job: Vector, candidates: list[Vector]) -> Prediction:
        ranker, classifier = self.loaded
        scores = rank_candidates(ranker, self.ranker_features, candidates)
        row = to_matrix([incident_vector(job, candidates, scores)], self.classifier_features)
        probabilities = classifier.predict(row)[0].tolist()
        return Prediction(scores, dict(zip(self.classes, probabilities, strict=True)))


@lru_cache(maxsize=8)
def _columns_of(names: tuple[str, ...]) -> dict[str, int]:
    return {name: column for column, name in enumerate(names)}


def to_matrix(vectors: Sequence[Mapping[str, float]], names: list[str]) -> Matrix:
    columns = _columns_of(tuple(names))
    matrix = np.zeros((len(vectors), len(names)))
    for row, vector in zip(matrix, vectors, strict=True):
        for name, value in vector.items():
            if name in columns:
                row[columns[name]] = value
    return matrix


def rank_candidates(ranker: Booster, names: list[str], candidates: list[Vector]) -> list[float]:
    """Most ranks of a large job look alike, so each distinct vector is scored once."""
    keys = [tuple(vector.items()) for vector in candidates]
    distinct = dict(zip(keys, candidates, strict=True))
    scores = ranker.predict(to_matrix(list(distinct.values()), names))[:, 0].tolist()
    score_of = dict(zip(distinct, scores, strict=True))
    return [score_of[key] for key in keys]


def incident_vector(job: Vector, candidates: list[Vector], scores: list[float]) -> Vector:
    if not candidates:
        return job | {"top.score": math.nan}
    ordered = sorted(scores, reverse=True)
    top = candidates[scores.index(ordered[0])]
    return (
        job
        | {f"top.{name}": value for name, value in top.items()}
        | {
            "top.score": ordered[0],
            "top.lead": ordered[0] - ordered[min(1, len(ordered) - 1)],
            "top.lead_over_most": ordered[0] - ordered[len(ordered) * 3 // 4],
        }
    )
