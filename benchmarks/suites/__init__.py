"""Each module here is a suite: its docstring says what it times, and `rows(bench)` yields the figures."""
