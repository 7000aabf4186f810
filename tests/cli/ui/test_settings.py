from core import settings
from tests.support import ui


def test_settings_are_set_and_reset_but_never_a_program(ana):
    def reading(name="recall.days"):
        entry = ana.ox("config", "get", name, "--json").json
        return entry["value"], entry["source"]

    ana.ox("config", "set", "distill.model", "claude")
    with ui.serving(ana) as served:
        page = served.get("settings")
        assert all(f'id="{name}"' in page for name in settings.SETTINGS)
        served.post("settings", name="recall.days", value="30")
        served.post("settings?scope=project", name="recall.days", value="10")
        assert reading() == (10, "project") and "has its own value: 10" in served.get("settings")
        refused = served.post("settings", 400, name="recall.days", value="-4")
        assert "from 1 to" in refused and 'value="-4"' in refused
        served.post("settings?scope=project", name="recall.days", reset="1")
        assert reading() == (30, "user")

        for name in (each.name for each in settings.SETTINGS.values() if each.program):
            for fields in ({"value": "gemini"}, {"reset": "1"}, {"value": "gemini", "scope": "project"}):
                assert "names a program to run" in served.post("settings", 400, name=name, **fields)
        assert reading("distill.model") == ("claude", "user")
        assert "no setting named" in served.post("settings", 400, name="colour", value="red")

        with ana.machine():
            settings.path().write_text('[recall]\ndays = "many"\n')
        assert "line 2" in served.get("settings")
        served.post("settings", name="recall.days", reset="1")
    assert reading() == (90, "default")
