"""The timer as a pair of systemd user units."""

import os
from pathlib import Path

from core import durable
from flows.timer.job import Job
from flows.timer.scheduler import Entries, check_call, read_files, succeeds

PROGRAM = "systemctl"
_SYSTEMCTL = (PROGRAM, "--user")
_TIMER = "ox-sync.timer"

_SERVICE_UNIT = """\
# Written by `ox timer install`; `ox timer remove` takes it away.
[Unit]
Description=Sync ox's team memory

[Service]
Type=oneshot
{environment}
ExecStart={command}
# 3 means that a conflict waits for a person, which `ox status` reports.
SuccessExitStatus=3
TimeoutStartSec=1h
Nice=10
"""
_TIMER_UNIT = """\
# Written by `ox timer install`; `ox timer remove` takes it away.
[Unit]
Description=Sync ox's team memory at intervals

[Timer]
OnActiveSec=15s
OnUnitInactiveSec={minutes}min
AccuracySec=10s

[Install]
WantedBy=timers.target
"""


def _units() -> tuple[Path, Path]:
    base = os.environ.get("XDG_CONFIG_HOME", "")
    folder = (Path(base) if os.path.isabs(base) else Path.home() / ".config") / "systemd/user"
    return folder / "ox-sync.service", folder / _TIMER


def _quoted(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


def running() -> bool:
    return succeeds(*_SYSTEMCTL, "show-environment")


def fit(minutes: int) -> int:
    return minutes


def render(job: Job) -> Entries:
    service, timer = _units()
    environment = "\n".join("Environment=" + _quoted(f"{name}={value}") for name, value in job.environment.items())
    # systemd expands `$` in a command line, but not in Environment=.
    command = " ".join(_quoted(word).replace("$", "$$") for word in job.arguments())
    return {
        str(service): _SERVICE_UNIT.format(environment=environment, command=command),
        str(timer): _TIMER_UNIT.format(minutes=job.minutes),
    }


def read() -> Entries:
    return read_files(_units())


def active() -> bool:
    return succeeds(*_SYSTEMCTL, "is-enabled", _TIMER) and succeeds(*_SYSTEMCTL, "is-active", _TIMER)


def install(entries: Entries) -> None:
    check_call(*_SYSTEMCTL, "show-environment")
    for file, text in entries.items():
        durable.write(Path(file), text.encode(), 0o644)
    check_call(*_SYSTEMCTL, "daemon-reload")
    check_call(*_SYSTEMCTL, "enable", _TIMER)
    check_call(*_SYSTEMCTL, "restart", _TIMER)


def remove() -> None:
    # With no user manager to ask, removing the files and the link has the same effect.
    service, timer = _units()
    succeeds(*_SYSTEMCTL, "disable", "--now", _TIMER)
    for file in (service, timer, timer.parent / "timers.target.wants" / _TIMER):
        file.unlink(missing_ok=True)
    succeeds(*_SYSTEMCTL, "daemon-reload")
