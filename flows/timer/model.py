"""The model that the timer's syncs may ask. It has its own variable, since nobody watches what it costs."""

import os
import shutil

from core import programs

VARIABLE = "OX_DAEMON_LLM_MERGE_BIN"


def recordable() -> dict[str, str]:
    """The variables that the model needs. Raises BadInput now, rather than in every later sync."""
    from core.models import runner

    # Record every CLI's home folder, since a suggestion goes to whichever CLI ran the session.
    names = [recipe.home for recipe in runner.RECIPES.values() if recipe.home]
    homes = {name: os.path.abspath(os.environ[name]) for name in names if os.environ.get(name)}
    value = os.environ.get(VARIABLE)
    if not value:
        return homes
    runner.choose(value, VARIABLE)
    # A timer starts outside this project, so it could not tell which of PATH's folders belong to it.
    return {VARIABLE: value, "PATH": programs.trusted_path(), **homes}


def warning() -> str | None:
    """Says so if the timer will lack the model or the keys that this shell has."""
    value = os.environ.get(VARIABLE)
    if not value:
        if os.environ.get("OX_LLM_MERGE_BIN"):
            return f"The timer ignores OX_LLM_MERGE_BIN. To let it ask a model, set {VARIABLE}."
        return None
    from core.models import runner

    chosen = runner.choose(value, VARIABLE)
    lacking = chosen.recipe.unattended()
    return f"The timer runs {chosen.name} without this shell's keys: {lacking}" if lacking else None


def problem(environment: dict[str, str]) -> str | None:
    """Why a timer with these variables cannot start its model."""
    value = environment.get(VARIABLE)
    gone = value and not shutil.which(value, path=environment.get("PATH"))
    return f"The timer's model program, {value}, is gone." if gone else None
