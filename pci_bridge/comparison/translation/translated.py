"""A model never travels without its assumptions."""

from collections.abc import Callable
from typing import Generic, TypeVar

from attrs import frozen

Model = TypeVar("Model", covariant=True)


@frozen
class Translated(Generic[Model]):
    """`written` gives the model's text, where the translation has comments to put in it."""

    model: Model
    assumptions: tuple[str, ...] = ()
    written: Callable[[], str] | None = None
