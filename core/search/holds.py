"""Which of the held records one reader sees: a fact of a branch, or a memory that waits for review."""

import json
import sqlite3

from core.search import standing
from core.search.standing import HELD, REPLACED_IF, Effect
from core.workspace.scope import View


class Holds:
    """In a `hurry`, it may leave a branch's facts hidden that have just been merged. `behind` then says so."""

    def __init__(self, db: sqlite3.Connection, view: View, hurry: bool) -> None:
        self.hidden: set[str] = set()
        self.replaced: dict[str, str] = {}  # for this reader, each with its successor
        self.branch_of: dict[str, str] = {}  # for the records whose work is not merged
        self.behind = False
        effects = standing.conditional(db)
        if effects:
            self._judge([each for each in effects if each.how == HELD], view, hurry)
            for each in effects:
                if each.how == REPLACED_IF and each.other not in self.hidden:
                    self.replaced[each.id] = each.other

    def _judge(self, holds: list[Effect], view: View, hurry: bool) -> None:
        from core.workspace import branches, merged_work

        conditions = {hold.other: json.loads(hold.other) for hold in holds}
        ours = [text for text, each in conditions.items() if each.get("project") == view.key]
        merged, self.behind = merged_work.among(view.root, ours, hurry)
        current = branches.current(view.root)
        for hold in holds:
            condition = conditions[hold.other]
            if "branch" not in condition:
                is_seen = condition.get("author") == view.author
            elif hold.other in merged:
                is_seen = True
            else:
                self.branch_of[hold.id] = str(condition["branch"])
                is_seen = condition.get("project") == view.key and condition["branch"] == current
            if not is_seen:
                self.hidden.add(hold.id)
