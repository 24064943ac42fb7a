"""TEMP"""

from sp_reasoner.readings.rules import meets_rules

__all__ = ["meets_rules"]
