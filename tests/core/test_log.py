from concurrent.futures import ThreadPoolExecutor

from core import clock, folders, log


def texts(n=100):
    return [line.split(" ", 1)[1] for line in log.tail("sync", n)]


def test_every_line_gets_the_time():
    log.append("sync", ["one", "two\nthree"])
    assert texts() == ["one", "two", "three"]
    assert texts(2) == ["two", "three"]
    assert texts(0) == []
    assert all(clock.parse(line.split()[0]) for line in log.tail("sync", 3))


def test_nothing_to_say_makes_no_file():
    log.append("sync", [])
    assert not log.path("sync").exists()
    assert texts() == []


def test_the_size_is_bounded_and_the_newest_lines_stay(monkeypatch):
    monkeypatch.setattr(log, "MOST_BYTES", 1000)
    for number in range(300):
        log.append("sync", [f"run {number}"])
    assert texts(30) == [f"run {number}" for number in range(270, 300)]
    log.append("sync", [f"flood {number}" for number in range(1000)])
    assert texts(1) == ["flood 999"]
    assert sum(file.stat().st_size for file in folders.state().iterdir()) <= 2000


def test_a_remotes_words_cannot_redraw_a_terminal():
    log.append("sync", ["\x1b[2Jcafé \udcff"])
    assert texts() == ["\\x1b[2Jcafé \\udcff"]


def test_writers_at_once_lose_nothing():
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: log.append("sync", [str(number)]), range(80)))
    assert sorted(map(int, texts())) == list(range(80))


def test_a_log_that_cannot_be_written_fails_nothing():
    folders.state().parent.mkdir(parents=True)
    folders.state().write_text("a file in the folder's place")
    log.append("sync", ["lost"])
    assert texts() == []
