"""From calls to signaling histories: layouts, clusters, pseudotime, trends, the order of codes, and markers."""
