from tests.cli.ui import busy_team
from tests.support import ui

SCREENS = [("light", 1280), ("dark", 390)]


def test_no_view_has_a_serious_fault_or_is_wider_than_the_screen(team, ana, ben):
    named = busy_team.build(team, ana, ben)
    faults = []
    with ui.serving(ana) as served, ui.browsing(served) as page:
        home = page.url
        for name, address in busy_team.views(served, named).items():
            page.goto(home + address)
            assert name == "nowhere" or "That did not work" not in page.title(), name
            for scheme, width in SCREENS:
                page.emulate_media(color_scheme=scheme)
                page.set_viewport_size({"width": width, "height": 800})
                faults += [f"{name}, {scheme}: {each}" for each in ui.serious_faults(page)]
                if page.evaluate("document.documentElement.scrollWidth") > width:
                    faults.append(f"{name} is wider than {width}")
    assert not faults, "\n".join(faults)
