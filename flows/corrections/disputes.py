"""Lists the observations that contradict each other, and records a person's ruling on them."""

from core.errors import BadInput
from core.search import standing
from core.search.disputes import take_the_same_side
from core.search.english import Wording
from core.search.standing import Effect
from core.workspace.workspace import Workspace
from teamctx import rulings
from teamctx.distill import cache, selection
from teamctx.distill.selection import Dispute, Fact
from teamctx.rulings import Ruling


def still_open(here: Workspace) -> list[Dispute]:
    """Newest first."""
    with cache.current(here.checkout("team")) as db:
        return [selection.sides(db, each) for each in selection.open_disputes(db)]


def are_ready(here: Workspace) -> bool:
    """False while listing them would first have to compare thousands of observations."""
    return cache.is_near(here.checkout("team"))


def settle(here: Workspace, typed: str, *, both: bool, reason: str = "") -> list[Fact]:
    """Keeps the named observation and retracts its rivals, or with `both` keeps all. Returns the retracted ones."""
    with cache.current(here.checkout("team")) as db:
        keys = {each.key for each in selection.by_typed_id(db, typed)}
        matching = [each for each in selection.open_disputes(db) if keys.intersection(each.keys)]
        if len(matching) != 1:
            raise BadInput(f"{typed!r} is not one side of an open dispute.", "`ox memory disputes` lists them.")
        sides = selection.sides(db, matching[0])
        # A dispute that was settled two ways is open again, and this ruling overrules both.
        earlier = standing.read(db, (name for side in sides for name in side.ids), "effects")
    undoes = rulings.undoing(each for each in earlier if each.how in (standing.LOST, standing.REPLACED))
    if both:
        ruling = Ruling((), tuple(side.ids[-1] for side in sides), reason, undoes=undoes)
        rulings.record(here.open("team"), ruling, here.author)
        return []
    # A dispute may list one claim in two wordings, and then both are right.
    right = [Wording(side.first.text) for side in sides if side.first.key in keys]
    wrong: list[Fact] = []
    for side in sides:
        if not any(take_the_same_side(each, Wording(side.first.text)) for each in right):
            wrong += side.facts
    retracts = tuple(each.id for each in wrong)
    keeps = tuple(name for side in sides for name in side.ids if name not in retracts)
    rulings.record(here.open("team"), Ruling(retracts, (), reason, keeps, undoes=undoes), here.author)
    return wrong


def reopen(here: Workspace, sides: Dispute) -> None:
    """Takes back the ruling that let all these sides stand."""
    keys = {side.first.key for side in sides}
    with cache.current(here.checkout("team")) as db:
        covering = {path: named for path, named in selection.compatible(db).items() if keys <= set(named.values())}
    effects = [Effect(name, "compatible", "", path) for path, named in covering.items() for name in named]
    if effects:
        rulings.record(here.open("team"), Ruling(undoes=rulings.undoing(effects)), here.author, "reopen: a dispute")
