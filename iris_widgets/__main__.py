"""`python -m iris_widgets`, for where `iris-widgets` is not on the PATH."""

from iris_widgets.commands import main

raise SystemExit(main())
