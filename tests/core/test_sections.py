import pytest

from core import sections

RULES = "".join(f"- Rule {number} about the ladders\n" for number in range(40))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Top\n# A\n## Never\n- x\n## B\ny\nz", [("", "Top"), ("A > Never", "- x"), ("A > B", "y\nz")]),
        ("A\n===\n```\n# code\n```\n\n---\n", [("A", "```\n# code\n```")]),
        ("# A\nAvoid:\n## B\nx", [("A > B", "Avoid:\n\nx")]),
        ("# A\nDo none of these.\n## B\nx", [("A > B", "Do none of these.\n\nx")]),
        ("# A\n## Never prune in frost\n## Empty\n", [("A", "Never prune in frost")]),
        ("#\xa0Never\nx", [("Never", "x")]),
        ("<!--\n# Hidden\n-->\n# A\nx", [("A", "x")]),
    ],
)
def test_a_section_reads_alone(text, expected):
    assert [(each.title, each.whole) for each in sections.split(text)] == expected


@pytest.mark.parametrize(("lead_in", "rest"), [("Never:\n", RULES), ("| a | b |\n|---|---|\n", "| one | two |\n" * 90)])
def test_each_part_of_a_long_list_or_table_repeats_its_lead_in(lead_in, rest):
    parts = [each.text for each in sections.split(lead_in + rest, 200)]
    assert len(parts) > 1 and all(each.startswith(lead_in) for each in parts)
    assert "\n".join(each.removeprefix(lead_in) for each in parts) == rest.strip()


@pytest.mark.parametrize("second", ["Never:", "- Never:"])
def test_a_list_is_not_cut_below_a_second_lead_in(second):
    assert len(sections.split(f"Always:\n{RULES}{second}\n{RULES}", 200)) == 1


PROSE = "The brokers hold the orders. " * 38


@pytest.mark.parametrize("lead_in", ["**Never:**", "**Never**", "NEVER", "Never do any of these.", PROSE + "Never:"])
@pytest.mark.parametrize("repeats", [1, 200])
def test_no_paragraph_is_cut_from_its_lead_in(lead_in, repeats):
    rules = "Force-push main.\n\nRestart the brokers together, all at once, while the orders come in.\n\n" * repeats
    parts = [each.text for each in sections.split(f"{PROSE}\n\n{lead_in}\n\n{rules}", 1200)]
    assert all("never" in each.lower() for each in parts if "Restart" in each or "Force" in each)
    assert sum(each.count("Restart") for each in parts) == repeats and max(map(len, parts)) <= 2400


def test_a_label_ends_the_one_before_it():
    parts = sections.split(f"**Never:**\n\n{PROSE}\n\n**Always:**\n\n{PROSE}\n\nRun the tests.", 1200)
    assert [each.text.split()[0] for each in parts] == ["**Never:**", "**Always:**"]


@pytest.mark.parametrize(
    ("above", "repeated"),
    [
        ("## Fourth\n{}", "The things in this part are forbidden."),
        ("# Title\n{}", "The things in this part are forbidden."),
        ("## Vierter\n{}", "Alles hier ist verboten."),
        ("# Title\n{}", "Do none of these.\n\nThey broke the pump."),
        ("## Fourth\n" + PROSE + "{}", "The things in this part are forbidden."),
        ("## Fourth\n{}\n- Prune", "Everything in this section is banned."),
    ],
)
def test_a_subsection_repeats_what_introduces_it(above, repeated):
    last = sections.split(above.format(repeated) + "\n### Network\n- Expose dashboards publicly")[-1]
    assert last.whole == f"{repeated}\n\n- Expose dashboards publicly"


def test_an_introduction_stays_a_section_and_that_of_the_title_is_not_repeated():
    found = sections.split("# A\nAbout us.\n## Decision\nA table.\n### Cost\nLow.")
    assert [each.whole for each in found] == ["About us.", "A table.", "A table.\n\nLow."]
