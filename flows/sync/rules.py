"""What differs between the kinds of repository."""

from ledger import policy as ledger_policy
from teamctx import policy as team_policy

RULES = {"team": team_policy.RULES, "ledger": ledger_policy.RULES, "personal": team_policy.RULES}
