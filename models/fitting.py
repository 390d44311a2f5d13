"""Fitting a model to examples."""

from collections import Counter
from collections.abc import Iterable

import lightgbm
import numpy as np
from sklearn.linear_model import LogisticRegression

from gpu_forensics.features.vectors import Vector
from gpu_forensics.models.booster import Booster
from gpu_forensics.models.combiner import contenders, describe_claim
from gpu_forensics.models.examples import Example
from gpu_forensics.models.model import (
    Manifest,
    Model,
    incident_vector,
    rank_candidates,
    to_matrix,
)

_MIN_SUPPORT = 5
_COMMON = {"verbosity": -1, "seed": 0, "deterministic": True, "force_row_wise": True}
_RANKER = {
    "objective": "lambdarank",
    "num_leaves": 24,
    "learning_rate": 0.1,
    "feature_fraction": 0.7,
}
_CLASSIFIER = {
    "objective": "multiclass",
    "num_leaves": 7,
    "learning_rate": 0.15,
    "feature_fraction": 0.4,
    "min_data_in_leaf": 5,
    "lambda_l2": 1.0,
    "max_delta_step": 4.0,  # a rare class would otherwise overshoot in its first trees
}
_RANKER_ROUNDS, _CLASSIFIER_ROUNDS = 120, 40


def fit_model(training: list[Example], calibration: list[Example]) -> Model:
    """The combiner is fitted on `calibration`, which the two boosters never see."""
    ranker, ranker_features = _fit_ranker(training)
    booster = Booster(ranker)
    incidents = [
        incident_vector(
            e.job, e.candidates, rank_candidates(booster, ranker_features, e.candidates)
        )
        for e in training
    ]
    features = _frequent_names(incidents)
    answers = [(example.faults[0], example.accused) for example in training]
    classes = sorted(set(answers))
    data = lightgbm.Dataset(to_matrix(incidents, features), [classes.index(a) for a in answers])
    settings = _COMMON | _CLASSIFIER | {"num_class": len(classes)}
    classifier = lightgbm.train(settings, data, _CLASSIFIER_ROUNDS).model_to_string()
    manifest = Manifest(
        ranker_features=ranker_features, classifier_features=features, classes=classes
    )
    model = Model(manifest, ranker, classifier)
    manifest.combiner = _fit_combiner(model, calibration)
    return model


def _fit_ranker(examples: list[Example]) -> tuple[str, list[str]]:
    contested = [e for e in examples if e.accused and any(e.guilty) and not all(e.guilty)]
    rows = [vector for example in contested for vector in example.candidates]
    names = _frequent_names(rows)
    data = lightgbm.Dataset(
        to_matrix(rows, names),
        [int(guilty) for example in contested for guilty in example.guilty],
        group=[len(example.guilty) for example in contested],
    )
    return lightgbm.train(_COMMON | _RANKER, data, _RANKER_ROUNDS).model_to_string(), names


def _fit_combiner(model: Model, examples: list[Example]) -> dict[str, float]:
    rows, right = [], []
    for example in examples:
        prediction = model.predict(example.job, example.candidates)
        for claim in contenders(example.claims, prediction):
            rows.append(describe_claim(claim, example.claims, prediction))
            right.append(example.is_right(claim))
    names = list(rows[0])
    regression = LogisticRegression(fit_intercept=False, max_iter=1000)
    regression.fit(to_matrix(rows, names), right)
    return dict(zip(names, np.round(regression.coef_[0], 5).tolist(), strict=True))


def _frequent_names(vectors: Iterable[Vector]) -> list[str]:
    counts = Counter(name for vector in vectors for name in vector)
    return sorted(name for name, count in counts.items() if count >= _MIN_SUPPORT)
