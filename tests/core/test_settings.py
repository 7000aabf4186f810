import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from core import settings, settings_edit
from core.errors import BadInput
from tests.support.team import ROOT

KEY = "example.com/acme/lantern"


def write(content):
    settings.path().parent.mkdir(parents=True, exist_ok=True)
    settings.path().write_bytes(content.encode() if isinstance(content, str) else content)


def test_defaults_need_no_file_and_no_parser():
    code = "import sys; from core import settings; print(settings.flag('sync.park'), *sys.modules)"
    said = subprocess.check_output([sys.executable, "-S", "-c", code], cwd=ROOT, text=True).split()
    assert said[0] == "True"
    assert not {"tomllib", "tomlkit", "dataclasses"} & set(said)


@pytest.mark.parametrize("setting", settings.SETTINGS.values(), ids=lambda setting: setting.name)
def test_each_setting_accepts_its_default_and_is_documented(setting):
    assert setting.accepts(setting.default)
    assert f"`{setting.name}`" in (ROOT / "docs/settings.md").read_text()


def test_a_project_overrides_the_general_value():
    write(f'\ufeff[sync]\r\ntimeout_seconds = 5\r\n[projects."{KEY}"]\r\nsync.timeout_seconds = 9\r\n')
    assert [settings.number("sync.timeout_seconds", key) for key in (None, "other", KEY)] == [5, 5, 9]
    assert settings.flag("sync.park", KEY) is True


def test_a_new_setting_is_one_row(monkeypatch):
    monkeypatch.setitem(settings.SETTINGS, "a.b", settings.Setting("a.b", "x", "", choices=("x", "y")))
    settings_edit.assign("a.b", "y")
    assert settings.text("a.b") == "y"
    with pytest.raises(BadInput, match="one of x, y"):
        settings_edit.assign("a.b", "z")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("# mine\n[sync\n", "line 2: this is not valid TOML"),
        ("[sync]\ntimeout_seconds =", "line 2: this is not valid TOML"),
        ('[sync]\n\ntimeout_seconds = "9"\n', 'line 3: .* whole number from 1 to 3600, not "9"'),
        ("sync.timeout_seconds = true\n", "line 1: .* not true"),
        (f'sync.timeout_seconds = 5\n[projects."{KEY}".sync]\ntimeout_seconds = 0\n', "line 3: .*--project"),
        ("\nsync = 3\n", "line 2: sync is a group"),
        (b"\n# caf\xe9\n", "line 2: this is not UTF-8"),
    ],
)
def test_a_broken_file_is_named_with_its_line(content, said):
    write(content)
    with pytest.raises(BadInput, match=f"config.toml, {said}") as raised:
        settings.number("sync.timeout_seconds", KEY)
    assert raised.value.hint


LAYOUTS = [
    "# mine\n",
    "# mine\n[sync]\npark = true\n",
    "# mine\r\n[sync]\r\npark = true\r\n",
    "sync.park = true # mine\n[commit]\nsign = true",
    "sync.park = true # mine\ncommit.sign = true\nsync.later = 1\n",
    "sync = { park = true } # mine\n",
    f'[projects."{KEY}"] # mine\ncommit.sign = true\n[sync]\npark = true\n[projects.b]\nsync.park = true\n',
    f'[projects."{KEY}"] # mine\nsync.park = true\n',
]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("project", [None, KEY])
def test_edits_keep_comments_in_any_layout(layout, project):
    write(layout)
    settings_edit.assign("sync.timeout_seconds", "7", project)
    settings_edit.assign("sync.park", "off", project)
    assert settings.number("sync.timeout_seconds", project) == 7
    assert settings.flag("sync.park", project) is False
    assert settings_edit.unset("sync.timeout_seconds", project)
    assert settings.read("sync.timeout_seconds", project) == (30, "default")
    assert "# mine" in settings.content()


def test_a_bad_value_can_be_replaced_in_place():
    write("[sync]\npark   = 1  # why\n")
    settings_edit.assign("sync.park", "true")
    assert settings.content() == "[sync]\npark   = true  # why\n"


def test_a_linked_dotfile_stays_linked(tmp_path):
    dotfile = tmp_path / "ox.toml"
    dotfile.write_text("# mine\n")
    dotfile.chmod(0o640)
    settings.path().parent.mkdir(parents=True)
    settings.path().symlink_to(dotfile)
    settings_edit.assign("commit.sign", "true")
    assert settings.path().is_symlink()
    assert "sign = true" in dotfile.read_text()
    assert dotfile.stat().st_mode & 0o777 == 0o640


def test_edits_at_once_all_land():
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: settings_edit.assign("sync.timeout_seconds", str(n), f"p{n}"), range(1, 7)))
    assert [settings.number("sync.timeout_seconds", f"p{n}") for n in range(1, 7)] == [1, 2, 3, 4, 5, 6]
