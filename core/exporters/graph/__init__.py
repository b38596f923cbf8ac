"""Memory as one HTML file with a graph in it, which needs no network."""
