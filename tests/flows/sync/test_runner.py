from unittest import mock

from core.workspace import cache


def test_a_sync_prepares_each_project_once(ana):
    with mock.patch.object(cache, "prepare", wraps=cache.prepare) as prepare:
        ana.sync("--dry-run")
        ana.sync()
    prepare.assert_called_once_with(str(ana.project))
