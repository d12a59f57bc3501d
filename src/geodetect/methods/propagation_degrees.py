"""Belief propagation, with the degrees in place of the weights."""

from geodetect.methods import propagation

LABEL, COST, FROM_DEGREES = "propagation, from degrees", propagation.COST, True
FIGURES = propagation.FIGURES
statistic, estimate = propagation.statistic, propagation.estimate
