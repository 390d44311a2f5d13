"""Reading lines with the fitted weights. It needs NumPy alone, so that a diagnosis starts fast."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from gpu_forensics.features.logs.templates import with_numbers_blurred
from gpu_forensics.models.reader.words import features_of

Role = Literal["cause", "echo", "harmless", "finish", "stop"]
UNTAUGHT = ""  # the class of a line that a site's labels say nothing about
HARMLESS = "(harmless)"  # and of an alarming one that its finished runs print
_REMEMBERED = 50_000


@dataclass(frozen=True, eq=False)
class Layer:
    """A multinomial logistic regression over hashed features."""

    classes: tuple[str, ...]
    features: NDArray[np.uint32]  # sorted
    weights: NDArray[np.float16]  # a row for each feature
    bias: NDArray[np.float32]

    def predict(self, features: list[int]) -> dict[str, float]:
        wanted = np.array(features, np.uint32)
        at = np.minimum(self.features.searchsorted(wanted), len(self.features) - 1)
        known = self.weights[at[self.features[at] == wanted]]
        scores = self.bias + known.sum(axis=0, dtype=np.float32) / len(features) ** 0.5
        odds = np.exp(scores - scores.max())
        return dict(zip(self.classes, (odds / odds.sum()).tolist(), strict=True))


@dataclass(frozen=True)
class Reading:
    roles: dict[str, float]
    taught: str | None  # the fault that a site's labels tie it to; "none" for an ending
    _features: list[int]
    _faults: Layer

    @cached_property
    def faults(self) -> dict[str, float]:
        """Were it a cause or a stop, which few lines are."""
        return self._faults.predict(self._features)


@dataclass(frozen=True, eq=False)
class Reader:
    roles: Layer
    faults: Layer
    lessons: Layer | None = None  # a site's own
    _read: dict[str, Reading] = field(default_factory=dict, init=False, repr=False)

    def read(self, text: str) -> Reading:
        text = with_numbers_blurred(text)
        if reading := self._read.get(text):
            return reading
        features = features_of(text)
        lessons = self.lessons.predict(features) if self.lessons else {}
        taught = next((fault for fault, p in lessons.items() if p > 0.5 and fault), None)
        if len(self._read) > _REMEMBERED:
            self._read.clear()
        reading = Reading(self.roles.predict(features), taught, features, self.faults)
        self._read[text] = reading
        return reading

    @property
    def taught_faults(self) -> set[str]:
        return set(self.lessons.classes if self.lessons else ()) - {UNTAUGHT, HARMLESS}
