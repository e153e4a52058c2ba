"""What leaves a live Explorer: a web page, a picture for the notebook, and methods text."""
