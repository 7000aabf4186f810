"""Rows for the table of old names, and the released functions that ox itself no longer calls."""

MODULES = {
    "flows.murmuring": "ledger.murmurs.send",
    "flows.plans": "ledger.plans.edit",
    "ledger.murmurs": "ledger.murmurs.murmur",
    "ledger.murmurs.actions": "ledger.murmurs.send",
    "ledger.murmurs.model": "ledger.murmurs.murmur",
    "ledger.plans.records": "ledger.plans.times",
}
NAMES: dict[str, str] = {}
