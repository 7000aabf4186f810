import core  # noqa: F401 (it keeps released names working)
