"""One kind of model as another, with what the translation has to assume."""
