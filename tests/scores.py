"""Scores of an estimated community against the true one, both as masks."""


def f1_score(flagged, community):
    return 2 * (flagged & community).sum() / (flagged.sum() + community.sum())
