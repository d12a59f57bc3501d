"""A study folder: laying it out, upgrading it, and recording what it needs to run elsewhere."""
