"""Groups of vertices, each judged by its own edges alone."""
