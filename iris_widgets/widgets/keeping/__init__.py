"""Keep what was clicked, so that running the notebook again brings it back.

Clicks are made between cells, on whatever the code has produced by then: the *setting*. Each setting has a file with
all clicked records, which is put back as soon as a later run reaches that setting. So code above and below the
Explorer meets on every run what it met on the first.
"""
