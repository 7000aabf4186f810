"""The model that the timer's syncs may ask. It is named apart from a terminal's, since nobody watches what it costs."""

import os
import shutil

from core import programs

VARIABLE = "OX_DAEMON_LLM_MERGE_BIN"


def recordable() -> dict[str, str]:
    """The variables that the model needs. Raises BadInput now, rather than in every later sync."""
    from core.models import runner

    # Every CLI's, since a suggestion goes to whichever ran the session.
    homes = filter(None, (recipe.home for recipe in runner.RECIPES.values()))
    moved = {home: os.path.abspath(os.environ[home]) for home in homes if os.environ.get(home)}
    if not (value := os.environ.get(VARIABLE)):
        return moved
    runner.choose(value, VARIABLE)
    # A timer starts outside this project, so it could not tell which of PATH's folders belong to it.
    return {VARIABLE: value, "PATH": programs.trusted_path(), **moved}


def warning() -> str | None:
    """What would surprise someone who installs the timer from this shell."""
    if not (value := os.environ.get(VARIABLE)):
        asked = os.environ.get("OX_LLM_MERGE_BIN")
        return f"The timer ignores OX_LLM_MERGE_BIN. To let it ask a model, set {VARIABLE}." if asked else None
    from core.models import runner

    chosen = runner.choose(value, VARIABLE)
    lacking = chosen.recipe.unattended()
    return lacking and f"The timer runs {chosen.name} without this shell's keys: {lacking}"


def problem(environment: dict[str, str]) -> str | None:
    """Why a timer with these variables cannot start its model."""
    value = environment.get(VARIABLE)
    gone = value and not shutil.which(value, path=environment.get("PATH"))
    return f"The timer's model program, {value}, is gone." if gone else None
