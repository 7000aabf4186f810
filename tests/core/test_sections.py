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
