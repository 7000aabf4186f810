"""The plain forms of frequent commands, run without loading typer, which would double their time.

Each row names the action that the typer command calls too. Whatever a row does not spell out exactly,
`--help` and every mistake included, is left to typer.
"""

# command words: (module in cli.actions, switches, options with a value, positional parameters)
_FORMS: dict[tuple[str, ...], tuple[str, dict[str, str], dict[str, str], tuple[str, ...]]] = {
    ("memory", "put"): ("put", {"--json": "as_json", "--sync": "sync"}, {"--file": "file"}, ("text",)),
    ("query",): (
        "query",
        {"--json": "as_json", "--local": "local", "--include-superseded": "superseded"},
        {"-k": "limit", "--limit": "limit"},
        ("text",),
    ),
    ("agent", "prime"): ("prime", {"--json": "as_json"}, {}, ()),
    ("sync",): (
        "sync",
        {"--json": "as_json", "--all": "everything", "--no-park": "no_park", "--unattended": "unattended"},
        {},
        (),
    ),
}


def recognise(arguments: list[str]) -> tuple[str, dict[str, str | bool]] | None:
    """The action and its parameters, or None when typer should have this command line."""
    words = next((words for words in _FORMS if tuple(arguments[: len(words)]) == words), None)
    if words is None:
        return None
    action, switches, options, positionals = _FORMS[words]
    given: dict[str, str | bool] = {}
    rest, free = iter(arguments[len(words) :]), iter(positionals)
    for word in rest:
        if word in switches:
            given[switches[word]] = True
        elif word in options and (value := next(rest, None)) is not None:
            if options[word] == "limit" and not (value.isascii() and value.isdigit() and len(value) < 9):
                return None
            given[options[word]] = value
        elif not word.startswith("-") and (name := next(free, None)):
            given[name] = word
        else:
            return None
    return action, given


def run(arguments: list[str]) -> int | None:
    # A hook's mistakes never reach typer, whose exit status 2 would block the user's prompt.
    if arguments[:2] == ["agent", "hook"] and not {"-h", "--help"} & set(arguments):
        from cli import hooks

        return hooks.run(arguments[2:])
    if (call := recognise(arguments)) is None:
        return None
    status: int = __import__(f"cli.actions.{call[0]}", fromlist=["run"]).run(**call[1])
    return status
