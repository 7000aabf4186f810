"""One sync started by the real cron daemon.

It runs in mount and process namespaces of its own, over empty crontab folders, so the machine's crontabs are
neither run nor changed, and nothing outlives the test.
"""

import os
import subprocess
import time

import pytest

from tests.support.team import OX, git, need

UNSHARE = ["--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
SCRIPT = """
set -e
for folder in /var/spool/cron/crontabs /etc/cron.d /run; do mount -t tmpfs none "$folder"; done
: >/run/empty
mount --bind /run/empty /etc/crontab
"$@" timer install --scheduler cron --every 1
if [ -n "$AT_ONCE" ]; then crontab -l | sed 's/^\\* \\* \\* \\* \\*/@reboot/' | crontab -; fi
exec env -i "$CRON" -f
"""


def test_cron_syncs_a_record(team, ben):
    cron, unshare = need("cron", "it starts the sync"), need("unshare", "it hides the real crontabs")
    if subprocess.run([unshare, *UNSHARE, "true"], capture_output=True).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("a cron of its own needs root and namespaces")
    ana = team.member("ana 100% o'neil", bound=False)
    ana.ox("init", "--team", team.remote)
    ana.put("Cron was here.")
    # Only CI waits for the full minute. Elsewhere the same command runs as cron starts.
    environment = {"CRON": cron, "AT_ONCE": "" if os.environ.get("CI") else "1"}
    daemon = ana.spawn(*OX, command=[unshare, *UNSHARE, "sh", "-c", SCRIPT, "sh"], env=environment)
    try:
        deadline = time.monotonic() + 150
        while daemon.poll() is None and time.monotonic() < deadline:
            if git(team.remote, "grep", "Cron was here", "main", check=False):
                break
            time.sleep(0.25)
    finally:
        daemon.kill()
        said = daemon.communicate()
    ben.sync()
    assert ben.facts() == ["Cron was here."], said
