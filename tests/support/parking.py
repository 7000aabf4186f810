"""Parked conflicts for a test to decide."""

GAP = "".join(f"Line {number} stays.\n" for number in range(4))


def page(*parts):
    """Parts that lie far enough apart to be changed one by one."""
    return "".join(f"{part}\n{GAP}" for part in parts)


def change(member, path, content):
    """Writes a file, or deletes it, or lets a function do what it likes with the path."""
    file = member.path() / path
    if content is None:
        file.unlink(missing_ok=True)
    elif callable(content):
        content(file)
    else:
        member.write(path, content)


def park(remote, local, files, *flags):
    """`files` gives each path's base, remote and local version. Returns the conflicts' ids by path."""
    for index, (member, syncing) in enumerate([(remote, (remote, local)), (remote, (remote,)), (local, ())]):
        for path, versions in files.items():
            change(member, path, versions[index])
        for each in syncing:
            each.sync(status=None)
    local.sync(*flags, status=3)
    remote.sync()
    return {each["path"]: each["id"] for each in local.conflicts()}
