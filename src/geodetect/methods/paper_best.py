"""The paper's rule, with 𝒞 and m tuned for the error of the size. That leans on the true k."""

from geodetect.methods import paper

LABEL, COST, TUNED_FOR_SIZE = "weighted triangles, tuned with the true k", paper.COST, True
scores = paper.scores
