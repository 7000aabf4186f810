"""The tools' names, which the installer needs without the second that the SDK takes to load."""

READS = ("memory_search", "memory_read", "memory_history")
# OpenCode runs a tool unasked unless its settings name it. So prefer a new argument to a new tool that writes.
WRITES = ("memory_write", "memory_update", "memory_retire", "observation_put", "murmur")
