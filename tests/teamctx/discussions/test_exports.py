"""Meetings as Teams and Zoom export them."""

import pytest

from core import text
from core.errors import BadInput
from teamctx.discussions import cues
from tests.teamctx.discussions.test_format import SAVED

ANA, BEN = "Ruiz, Ana (she/her)", "Ben Ortiz [Papyr]"
FIRST, SECOND = "The rolls jam.\nOne fix: wider rolls\nWe decide at 10:30", "Agreed."
EXPORTS = {
    "teams webvtt": (
        f"WEBVTT\n\n0:0:3.0 --> 0:0:5.320\n<v {ANA}>{FIRST}</v>\n\n1:2:5.0 --> 1:2:6.0\n<v {BEN}>{SECOND}</v>\n"
    ),
    "teams older document": f"0:0:3.0 --> 0:0:5.320\n{ANA}\n{FIRST}\n1:2:5.0 --> 1:2:6.0\n{BEN}\n{SECOND}\n",
    "teams document": (
        f"Printing-Meeting Recording\n5 March 2026, 14:00\n1h 2m 9s\n\n{ANA} started transcription\n\n"
        f"{ANA}   0:03\n{FIRST}\n\n{BEN}   1:02:05\n{SECOND}\n\n{ANA} stopped transcription\n"
    ),
    "teams markdown": f"**Printing**\n\n**  \n{ANA}** 0:03  \n{FIRST}\n\n<!--\nx -->\n\n**{BEN}** 62:05\n{SECOND}\n",
    "teams copied": f"5 March 2026 14:00\n{ANA} 0:03\n{FIRST}\n{BEN} 1:02:05\n{SECOND}\n",
    "zoom webvtt": (
        f"WEBVTT\n\n1\n00:03.000 --> 00:05.000\n{ANA}: {FIRST}\n\n2\n01:02:05.000 --> 01:02:06.000\n{BEN}: {SECOND}\n"
    ),
    "zoom captions": f"[{ANA}] 00:00:03\n{FIRST}\n\n[{BEN}] 01:02:05\n{SECOND}\n",
    "zoom recorded chat": f"00:00:03\t{ANA}:\t{FIRST}\n01:02:05\t{BEN}:\t{SECOND}\n",
    "zoom chat without tabs": f"00:00:03    {ANA}:    {FIRST}\n01:02:05    {BEN}:    {SECOND}\n",
    "zoom older chat": f"00:00:03\t From  {ANA} : {FIRST}\n01:02:05\t From {BEN} : {SECOND}\n",
    "zoom chat": (
        f"00:00:03 From {ANA} to Everyone:\n\t{FIRST}\n2026-03-05 01:02:05 From {BEN} To Everyone:\n\t{SECOND}\n"
    ),
    "zoom chat in spanish": f"00:00:03 De  {ANA}  a  Todos:\n\t{FIRST}\n01:02:05 De {BEN} para Todos:\n\t{SECOND}\n",
}


def said(source):
    return [(cue.speaker, cue.text, cue.start) for cue in cues.parse(source, "it")]


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("export", EXPORTS)
def test_every_export_keeps_its_speakers_and_times(export, saved):
    source = text.decode(SAVED[saved](EXPORTS[export]), "it")
    assert said(source) == [(ANA, FIRST.replace("\n", " "), 3000), (BEN, SECOND, 3_725_000)]
    found = cues.parse(source, "it")
    assert cues.stored(cues.as_vtt(found).decode()) == found


@pytest.mark.parametrize(
    ("source", "starts"),
    [
        ("WEBVTT\n\n0:0:2.90 --> 0:0:3.250\nA\n\n1:12:14.70 --> 1:12:15.0\nB", [2090, 4_334_070]),
        ("WEBVTT\n\n00:02.90 --> 00:03.25\nA", [2900]),
        ("WEBVTT\n\n-00:00:02.000 --> 00:00:01.000\nA", [0]),
        ("[Ana] 23:59:59\nLate.\n[Ben] 00:00:01\nYes.", [86_399_000, 86_401_000]),
    ],
    ids=["unpadded milliseconds", "a short fraction", "before the start", "past midnight"],
)
def test_times(source, starts):
    assert [start for _, _, start in said(source)] == starts


@pytest.mark.parametrize(
    ("source", "speakers"),
    [
        ("Standup  10:30\nAna: Hello\nBen: Hi", ["", "Ana", "Ben"]),
        ("00:00:01 Ana: Hello\nBen: Hi\nAna: Bye", ["Ana", "Ben", "Ana"]),
        ("1\n00:00:01,000 --> 00:00:02,000\nNew York\nis far.", [""]),
        ("00:00:01\tVan Morris:\tHello\n00:00:02 De Luca: Hi", ["Van Morris", "De Luca"]),
        ("00:00:01\tAna:\tMove it\n10:30 -> 11:00\nBen: no\nCy: yes", ["Ana"]),
        ("10:00:01 From Ana to Everyone:\n\t09:00:00 From Ben to Everyone: quoted", ["Ana"]),
    ],
)
def test_a_line_that_only_looks_like_another_format(source, speakers):
    assert [speaker for speaker, _, _ in said(source)] == speakers


@pytest.mark.parametrize(
    "private",
    [
        "10:00:02 From Ben (team: ops) to Ana(Direct Message):\n\tI am leaving\n\tin May\n",
        "10:00:02\t From  Ben  to  Ana (Privately) : I am leaving\n",
        "10:02:40 From Bo to Ana:\n\tI am leaving\n",
        "10:02:40 From Bo to Hosts and panelists:\n\tI am leaving\n",
        "10:02:40\tFrom Bo to Ana:\tI am leaving\n",
        "10:02:40 Von Bo an Cy:\n\tI am leaving\n",
        "10:00:02 Von Ben an Ana(Direktnachricht):\n\tI am leaving\n",
    ],
)
def test_a_direct_message_is_not_imported(solo, private):
    file = solo.project / "chat.txt"
    file.write_text(f"10:00:01 From Ana to Everyone:\n\tHello\n{private}")
    answer = solo.ox("conversation", "import", file).json
    assert answer["warnings"] == ["Left out as private: 1 direct message."]
    stored = solo.ox("conversation", "transcript", answer["data"]["recording_id"]).json["data"]["cues"]
    assert [(cue["speaker"], cue["text"]) for cue in stored] == [("Ana", "Hello")]
    with pytest.raises(BadInput, match="only direct messages"):
        cues.parse(private, "it")


@pytest.mark.parametrize(
    ("header", "everyone", "guess"),
    [("Od {} do {}", "Wszyscy", True), ("Från {} Till {}", "Alla", True), ("{} to {}", "Everyone", False)],
)
def test_a_chat_in_other_words_keeps_what_went_to_everyone(solo, header, everyone, guess):
    sent = [("Bo", "Cy", "HUSH"), ("Ana", everyone, "Hello"), ("Bo", everyone, "Hi"), *[("Bo", "Ana", "HUSH")] * 3]
    file = solo.project / "chat.txt"
    file.write_text("".join(f"10:00:01 {header.format(sender, to)}:\n\t{words}\n" for sender, to, words in sent))
    assert [each[:2] for each in said(file.read_text())] == [("Ana", "Hello"), ("Bo", "Hi")]
    guessed = [f"Took '{everyone}', the most common recipient, to mean everyone."] if guess else []
    warnings = solo.ox("conversation", "import", file).json["warnings"]
    assert warnings == ["Left out as private: 4 direct messages.", *guessed]


@pytest.mark.parametrize("line", ["Lets meet at  10:30", "Meet at  0:05", "Tomorrow  10:30", "I started transcription"])
@pytest.mark.parametrize("words", ["{}", "Well.\n{}", "{}\nOr later.", "Well.\n{}\nOr later."])
def test_a_spoken_line_that_looks_like_a_heading_is_kept(line, words):
    spoken = words.format(line)
    found = said(f"Ana  0:03\n{spoken}\n\nMeeting room  0:09\nFine.\n\nAna  0:20\nGood.\n")
    assert found == [("Ana", " ".join(spoken.split()), 3000), ("Meeting room", "Fine.", 9000), ("Ana", "Good.", 20_000)]


@pytest.mark.parametrize("line", ["Lets meet at  10:30", "Tomorrow  10:30"])
def test_a_last_line_that_looks_like_a_heading_is_kept(line):
    assert said(f"Ana  0:03\nWhen?\nBo  0:09\n{line}\n")[-1] == ("Bo", " ".join(line.split()), 9000)


def test_a_long_name_that_speaks_once_is_a_speaker():
    name = "Ana Maria de la Cruz Ortiz"
    assert said(f"Bo  0:03\nWhen?\n{name}  0:09\nNow.\n")[-1] == (name, "Now.", 9000)
