"""One module for each built-in method. Its name is what users give as `method`."""
