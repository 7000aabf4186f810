"""Search, the prompt hook, duplicates and slugs in a dozen languages."""

import pytest

from core.search import similarity
from core.workspace import workspace
from recall import hook
from teamctx.memories.editor import Editor
from teamctx.memories.model import Fields, first_slug_of
from tests.support.told import at_a_prompt, found

# A note; a word of it as someone types it; a prompt; and another word, which only looks like that one.
LANGUAGES = {
    "Hindi": ("सर्वर पर मेमोरी कम है", "कम", "सर्वर की मेमोरी बढ़ाओ", "काम"),
    "Bengali": ("সার্ভারের চাল ধীর রাতে", "চাল", "সার্ভারের চাল দেখো", "চুল"),
    "Tamil": ("சேவையகம் படம் சேமிக்கிறது", "படம்", "சேவையகம் படம் மாற்று", "பாடம்"),
    "Thai": ("เครื่องพิมพ์อยู่ใกล้ประตู", "ประตู", "ย้ายเครื่องพิมพ์ออกไป", "หน้าต่าง"),
    "Arabic": ("تَحْدِيث الخَادِم غدا", "تحديث", "أجّل تحديث الخادم", "حديث"),
    "Persian": ("چاپگر دفتر کار نمی\u200cکند", "نمیکند", "چاپگر دفتر را درست کن", "نمیشود"),
    "Hebrew": ("הַשָּׁרָת עולה בבוקר", "השרת", "למה השרת עולה לאט", "שיר"),
    "Turkish": ("İstanbul sunucusu ILIK çalışıyor", "istanbul", "istanbul sunucusu neden ılık", "ankara"),
    "Greek": ("Ο εκτυπωτής θέλει χαρτί", "ΕΚΤΥΠΩΤΗΣ", "βάλε χαρτι στον εκτυπωτησ", "εκτύπωση"),
    "Russian": ("Мой сервер ещё хранит логи", "еще", "Почисти логи, сервер полон", "мои"),
    "Vietnamese": ("Máy chủ Hà Nội chậm về đêm", "dem", "Kiểm tra máy chủ Hà Nội", "nhanh"),
    "Japanese": ("請求書はガス会社へ送る", "ｶﾞｽ", "請求書をガス会社に出して", "カス"),
    "Chinese": ("打印机每天重启", "重启", "修改打印机的重启时间", "扫描"),
    "Korean": ("프린터는 매일 재시작한다", "재시작", "프린터 재시작 시간을 바꿔", "스캐너"),
}


@pytest.mark.parametrize(("note", "word", "prompt", "other"), LANGUAGES.values(), ids=LANGUAGES)
def test_a_note_is_found_offered_and_told_apart(solo, monkeypatch, note, word, prompt, other):
    monkeypatch.setattr(hook, "SECONDS", 60)
    name = solo.put(note)
    assert list(found(solo, word)) == [name] and not found(solo, other)
    assert name in at_a_prompt(solo, prompt)
    assert similarity.says_the_same(note, f" {note}.") and not similarity.says_the_same(
        f"{note} {word}", f"{note} {other}"
    )

    memories = [solo.ox("remember", f"{title} 1", "--json").json for title in (word, other)]
    plans = [
        solo.ox("plan", "save", "--file", "-", "--json", stdin=f"# {title}\n\nDo it.\n").json for title in (word, other)
    ]
    for one, two in (memories, plans):
        assert one["slug"] != two["slug"] and not two["slug"].startswith("untitled")
    assert solo.ox("memory", "show", memories[1]["slug"], "--json").json["id"] == memories[1]["id"]


def test_the_first_releases_slugs_keep_working(solo):
    title = "काम की सूची"
    with solo.machine():
        name = Editor(workspace.current()).create(Fields("Text", "Renamed", first_slug_of(title))).memory.id
    for typed in (title, first_slug_of(title)):
        assert solo.ox("memory", "show", typed, "--json").json["id"] == name
    plan = ("plan", "save", "--file", "-", "--json")
    solo.ox(*plan, "--slug", "untitled-plan", stdin=f"# {title}\n\nOne.\n")
    assert solo.ox(*plan, stdin=f"# {title}\n\nTwo.\n").json["slug"] == "untitled-plan"
