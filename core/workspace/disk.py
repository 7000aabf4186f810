"""Whether a cache lies on a network disk. The answer is kept beside it, since a hook has no time to ask the system."""

import os

_NETWORK_DISKS = "nfs smb cifs afp openafs dav sshfs 9p lustre ceph gluster gpfs virtiofs"


def is_shared(cache_file: str) -> bool:
    """The file lies in a folder of the cache folder."""
    folder = os.path.dirname(os.path.dirname(cache_file))
    for kind in ("network", "local"):
        if os.path.exists(f"{folder}/on-{kind}-disk"):
            return kind == "network"
    kind = "network" if _is_network_disk(folder) else "local"
    try:  # noqa: SIM105 (the hooks do not load contextlib)
        open(f"{folder}/on-{kind}-disk", "w").close()
    except OSError:
        pass
    return kind == "network"


def _is_network_disk(folder: str) -> bool:
    import psutil

    real = f"{os.path.realpath(folder)}/"
    disks = [each for each in psutil.disk_partitions(all=True) if real.startswith(f"{each.mountpoint.rstrip('/')}/")]
    nearest = max(reversed(disks), key=lambda each: len(each.mountpoint), default=None)
    return bool(nearest and any(name in nearest.fstype.lower() for name in _NETWORK_DISKS.split()))
