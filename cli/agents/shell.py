"""The files that a command line names. Some agents read and edit through the shell."""

import os
import re

_MOST_CHARACTERS = 2000
_SIGNS = dict.fromkeys(map(ord, "\"'`;:|&<>()=\0"), " ")
_QUOTED_OR_PLAIN = r"""'([^'\0]*)'|"([^"\0]*)"|([^'"]+)"""


def files_in(command: str, cwd: str) -> list[str]:
    """Those that exist. ox's own commands only speak of theirs."""
    words = _words(command[:_MOST_CHARACTERS])
    if "ox" in words[:1]:
        return []
    paths = []
    for previous, word in zip(["", *words], words, strict=False):
        path = os.path.join(cwd, word)
        if previous == "cd" and os.path.isdir(path):
            cwd = path
        paths.append(path)
    return list(filter(os.path.isfile, dict.fromkeys(paths)))


def _words(command: str) -> list[str]:
    """A quoted text counts whole and word by word: it may be a path with a space, or a command for `sh -c`."""
    if "'" not in command and '"' not in command:
        return command.translate(_SIGNS).split()
    words = []
    for single, double, plain in re.findall(_QUOTED_OR_PLAIN, command):
        if single or double:
            words.append(single or double)
        words += (single or double or plain).translate(_SIGNS).split()
    return words
