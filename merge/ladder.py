"""The tiers, in the order that they are tried on a path that both sides changed."""

from collections.abc import Iterator
from dataclasses import dataclass

from core import collector
from merge import checks, meaning, rows
from merge.policy import Policy, Tier
from merge.structured import formats
from merge.syntax import MARKDOWN
from merge.tiers import clean, markdown, pointer, structural, theirs, union
from merge.tiers import rows as rows_tier
from merge.versions import Merged, Refused, Verdict, Versions

# `structural` reads its result back and compares it with the merged data, which is the same check. `llm` calls it with
# the allowance that keeping every line needs.
_CHECK_THEIR_MEANING = ("structural", "llm")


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
        """Why the last tier that ran refused, which is the most specific reason."""
        tried = [step.tier for step in self.steps if step.tried]
        return self.refusals[tried[-1]]


def refusal(tier: str, reason: str) -> Decision:
    return Decision((Step(tier, Refused(reason)),))


def climb(versions: Versions, policy: Policy, *, clean_only: bool = False) -> Decision:
    """Tries the tiers in order, until one gives a result that passes the checks."""
    if not clean_only and policy.theirs(versions.path) and pointer.applies(versions):
        return Decision((Step("pointer", pointer.merge(versions)),))
    steps = []
    for name, tier in _tiers(versions, policy):
        if isinstance(tier, Refused):
            steps.append(Step(name, tier, tried=False))
            continue
        with collector.paused():
            verdict = checks.checked(versions, tier(versions))
            if name not in _CHECK_THEIR_MEANING:
                verdict = meaning.checked(versions, verdict)
        steps.append(Step(name, verdict))
        if clean_only or isinstance(verdict, Merged):
            break
    return Decision(tuple(steps))


def _tiers(versions: Versions, policy: Policy) -> Iterator[tuple[str, Tier | Refused]]:
    """Yields each tier's name, with the tier or with the reason why it may not run on this path."""
    path = versions.path
    yield "clean", clean.merge
    if rows.is_rows(path):
        yield "rows", rows_tier.merge
    is_union = policy.union(path) or union.is_appended_log(versions)
    yield "union", union.merge if is_union else Refused("not a union path")
    yield "structural", structural.merge if formats.is_structured(path) else Refused("not JSON, YAML or TOML")
    if path.lower().endswith(MARKDOWN):
        yield "markdown", markdown.merge
    yield "theirs", theirs.merge if policy.theirs(path) else Refused("not an accept-theirs path")
    if policy.llm(path):
        yield "llm", policy.model or Refused("switched off")
    else:
        yield "llm", Refused("no model may merge this path")
