"""A model never travels without its assumptions."""

from typing import Generic, TypeVar

from attrs import frozen

Model = TypeVar("Model", covariant=True)


@frozen
class Translated(Generic[Model]):
    model: Model
    assumptions: tuple[str, ...] = ()
