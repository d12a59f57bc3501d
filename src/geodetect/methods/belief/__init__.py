"""Belief propagation, on which the method `propagation` rests."""
