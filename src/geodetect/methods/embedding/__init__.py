"""Positions on a torus and weights that explain a graph, by Markov chain Monte Carlo."""
