"""The one fitter: it minimises the dual, whichever backend gives the expectations."""
