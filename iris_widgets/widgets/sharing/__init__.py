"""What leaves a live Explorer: a web page, a picture for the notebook, kept results, and methods text."""
