"""Runs the plain forms of frequent commands without loading typer, which would double their time.

Each form names the function that the typer command calls too. Whatever a form does not spell out exactly,
`--help` and every mistake included, is left to typer.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

# command words: (module in cli.fast, switches, options with a value, positional parameters)
_FORMS: dict[tuple[str, ...], tuple[str, dict[str, str], dict[str, str], tuple[str, ...]]] = {
    ("memory", "put"): (
        "put",
        {"--json": "as_json", "--sync": "sync", "--branch-only": "branch_only"},
        {"--file": "file"},
        ("text",),
    ),
    ("query",): (
        "query",
        {"--json": "as_json", "--local": "local", "--include-superseded": "superseded"},
        {"-k": "limit", "--limit": "limit"},
        ("text",),
    ),
    ("agent", "prime"): ("prime", {"--json": "as_json", "--idempotent": "idempotent"}, {}, ()),
    ("sync",): (
        "sync",
        {"--json": "as_json", "--all": "everything", "--no-park": "no_park", "--unattended": "unattended"},
        {},
        (),
    ),
}


def _load(name: str) -> "ModuleType":
    module: ModuleType
    match name:
        case "put":
            from cli.fast import put as module
        case "query":
            from cli.fast import query as module
        case "prime":
            from cli.fast import prime as module
        case "sync":
            from cli.fast import sync as module
    return module


def recognise(arguments: list[str]) -> tuple[str, dict[str, str | bool]] | None:
    """Returns the module's name and its parameters, or None when typer should have this command line."""
    command = next((words for words in _FORMS if tuple(arguments[: len(words)]) == words), None)
    if command is None:
        return None
    module, switches, options, positionals = _FORMS[command]
    given: dict[str, str | bool] = {}
    words = arguments[len(command) :]
    unfilled = list(positionals)
    while words:
        word = words.pop(0)
        if word in switches:
            given[switches[word]] = True
        elif word in options and words:
            value = given[options[word]] = words.pop(0)
            if options[word] == "limit" and not (value.isascii() and value.isdigit() and len(value) < 9):
                return None
        elif unfilled and not word.startswith("-"):
            given[unfilled.pop(0)] = word
        else:
            return None
    return module, given


def run(arguments: list[str]) -> int | None:
    # A hook's mistakes never reach typer, whose exit status 2 would block the user's prompt.
    if arguments[:2] == ["agent", "hook"] and not {"-h", "--help"} & set(arguments):
        from cli import hooks

        return hooks.run(arguments[2:])
    call = recognise(arguments)
    if call is None:
        return None
    module, parameters = call
    status: int = _load(module).run(**parameters)
    return status
