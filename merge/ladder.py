"""The tiers, in the order that they are tried on a path that both sides changed."""

from collections.abc import Callable
from dataclasses import dataclass

from merge import checks
from merge.policy import Policy
from merge.structured import formats
from merge.tiers import clean, pointer, structural, theirs, union
from merge.versions import Merged, Refused, Verdict, Versions


@dataclass(frozen=True)
class Step:
    tier: str
    verdict: Verdict
    tried: bool = True  # False when the policy keeps the tier off this path


@dataclass(frozen=True)
class Decision:
    steps: tuple[Step, ...]

    @property
    def tier(self) -> str:
        return self.steps[-1].tier

    @property
    def merged(self) -> Merged | None:
        verdict = self.steps[-1].verdict
        return verdict if isinstance(verdict, Merged) else None

    @property
    def refusals(self) -> dict[str, str]:
        return {step.tier: step.verdict.reason for step in self.steps if isinstance(step.verdict, Refused)}

    @property
    def reason(self) -> str:
        """Of the tiers that ran, the last knows the most about why."""
        return self.refusals[[step.tier for step in self.steps if step.tried][-1]]


def refusal(tier: str, reason: str) -> Decision:
    return Decision((Step(tier, Refused(reason)),))


# name, why it may not run here (None when it may), the tier
_Tier = tuple[str, Callable[[Versions, Policy], str | None], Callable[[Versions, Policy], Verdict]]
_TIERS: tuple[_Tier, ...] = (
    ("clean", lambda _v, _p: None, lambda v, _p: clean.merge(v)),
    (
        "union",
        lambda v, p: None if p.union(v.path) or union.is_appended_log(v) else "not a union path",
        lambda v, _p: union.merge(v),
    ),
    (
        "structural",
        lambda v, _p: None if formats.is_structured(v.path) else "not JSON, YAML or TOML",
        lambda v, _p: structural.merge(v),
    ),
    (
        "theirs",
        lambda v, p: None if p.theirs(v.path) else "not an accept-theirs path",
        lambda v, _p: theirs.merge(v),
    ),
    (
        "llm",
        lambda v, p: "no model may merge this path" if not p.llm(v.path) else None if p.model else "switched off",
        lambda v, p: p.model(v) if p.model else Refused("switched off"),
    ),
)


def climb(versions: Versions, policy: Policy, *, clean_only: bool = False) -> Decision:
    if not clean_only and policy.theirs(versions.path) and pointer.applies(versions):
        return Decision((Step("pointer", pointer.merge(versions)),))
    steps = []
    for name, barred, tier in _TIERS[:1] if clean_only else _TIERS:
        if why := barred(versions, policy):
            steps.append(Step(name, Refused(why), tried=False))
            continue
        steps.append(Step(name, checks.checked(versions, tier(versions, policy))))
        if isinstance(steps[-1].verdict, Merged):
            break
    return Decision(tuple(steps))
