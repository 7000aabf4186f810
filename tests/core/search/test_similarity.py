import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.search import disputes, similarity
from core.search.disputes import DISPUTED, SAME, Wording

LONG = "The deploy script is slow: it restarts workers, uploads assets and {} the shared cache on every main host"
PAIRS = [
    ("Always run the linter first", "Run the linter first", SAME),
    ("The staging printer accepts eight connections", "the staging printer accepts 8 connections.", SAME),
    ("We retry a print job five times", "Print jobs are retried 5 times", None),
    ("On Fridays we never deploy", "We never deploy on Fridays", None),
    ("The nightly build needs 6 GB of memory", "The nightly build needs about 6GB memory", None),
    ("Don't run migrations by hand", "Do not run migrations by hand", SAME),
    ("The staging printer accepts eight connections", "The staging printer accepts four connections", DISPUTED),
    ("The retry limit is 3", "The retry limit is 5", DISPUTED),
    ("The API listens on port 8080", "The API listens on port 9090", DISPUTED),
    ("We use Postgres for the job queue", "We use Redis for the job queue", DISPUTED),
    ("we use tabs in makefiles", "we use spaces in makefiles", DISPUTED),
    ("The billing service is owned by Ana", "The billing service is owned by Ben", DISPUTED),
    ("Deploy on Tuesdays", "Deploy on Thursdays", DISPUTED),
    ("The cache is safe to delete", "The cache is not safe to delete", DISPUTED),
    ("Gzip is enabled on the proxy", "Gzip is disabled on the proxy", DISPUTED),
    ("The project requires Python 3.11", "The project requires Python 3.12", DISPUTED),
    ("Service billing listens on port 8001", "Service search listens on port 8002", None),
    ("Service Billing is owned by Ana", "Service Search is owned by Ana", None),
    ("Ticket 101 is closed", "Ticket 102 is closed", None),
    ("Fixed the crash in parser.py", "Fixed the crash in lexer.py", None),
    ("The timeout is 30 seconds for Billing", "The timeout is 30 seconds for Search", None),
    ("The staging printer accepts 8 connections", "The production printer accepts 4 connections", None),
    ("The api calls the worker", "The worker calls the api", None),
    ("The build is slow", "The build is flaky", None),
    ("test_login is flaky on CI", "test_logout is flaky on CI", None),
    ("Coverage must stay at 80%", "Coverage must stay at 80 percent", SAME),
    ("Deploys need two approvals", "A deploy needs 2 approvals", None),
    ("The queue holds 1,000 jobs", "The queue holds 1000 jobs", SAME),
    ("The timeout is 30 seconds", "The timeout is 30 minutes", DISPUTED),
    ("The service is written in C++", "The service is written in C#", DISPUTED),
    ("The default offset is -1", "The default offset is 1", DISPUTED),
    ("The ratio is 1,5", "The ratio is 15", DISPUTED),
    ("Maria owns the billing service", "Tom owns the billing service", DISPUTED),
    ("Decided to use Redis for the queue", "Decided to use Kafka for the queue", DISPUTED),
    ("The export job works on Linux", "The export job only works on Linux", None),
    ("We moved the queue to Redis", "We moved the queue from Redis", None),
    ("You must rebase before merging", "You may rebase before merging", None),
    ("The cache is enabled in production", "The cache will be enabled in production", None),
    ("Is the cache safe to delete?", "The cache is safe to delete", None),
    ("Use tabs, not spaces", "Use spaces, not tabs", None),
    ("Do not use mocks, use fakes", "Use mocks, do not use fakes", None),
    (LONG.format("keeps"), LONG.format("wipes"), None),
    ("Bumped lodash to 4.17.20", "Bumped lodash to 4.17.21", None),
    ("Ran the test suite: 412 passed", "Ran the test suite: 415 passed", None),
    ("Coverage rose to 81 percent", "Coverage rose to 83 percent", None),
    ("The API timeout is 30 seconds", "The admin API timeout is 60 seconds", None),
    ("The timeout is 30 seconds", "The timeout is 60 seconds in staging", None),
    ("The app supports Chrome", "The app supports Firefox", None),
]


@pytest.mark.parametrize(("one", "other", "expected"), PAIRS)
def test_pairs(one, other, expected):
    first, second = Wording(one), Wording(other)
    assert disputes.relation(first, second) == disputes.relation(second, first) == expected
    assert expected is None or set(first.signatures("p")) & set(second.signatures("p"))
    assert expected == SAME or first.key != second.key


@pytest.mark.parametrize(("one", "other"), [(">= 3.11", "< 3.11"), ("-f", "-F"), ("$5", "€5"), ("C", "C++")])
def test_symbols_count(one, other):
    first, second = (Wording(f"The nightly release job runs with {each}") for each in (one, other))
    assert first.key != second.key and disputes.relation(first, second) != SAME


SENTENCES = st.lists(st.sampled_from([word for pair in PAIRS for word in pair[0].split()]) | st.text(max_size=3))


@given(SENTENCES, SENTENCES)
def test_the_order_of_two_texts_does_not_matter(one, other):
    first, second = Wording(" ".join(one)), Wording(" ".join(one[1:] + other[:1]))
    assert disputes.relation(first, second) == disputes.relation(second, first)
    assert not (disputes.relation(first, second) and disputes.far_apart(first.stems, second.stems))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Prefer threads, not processes", "Prefer processes, not threads"),
        ("Run the migration before the deploy", "Run the deploy before the migration"),
        ("The cache is not always warm", "The cache is not warm"),
        ("The cache isn't always warm", "The cache isn't warm"),
        ("The reindex takes an hour to finish", "The reindex takes hours to finish"),
        ("Wir deployen freitags", "Wir deployen freitags nicht"),
        ("Le cache expire après 5 minutes", "Le cache expire après 15 minutes"),
        ("Кэш можно удалять", "Кэш нельзя удалять"),
        ("先迁移再部署", "先部署再迁移"),
        ("金曜日はデプロイする", "金曜日はデプロイしない"),
        ("Cuma günleri dağıtım yapılır", "Cuma günleri dağıtım yapılmaz"),
        ("الحد هو ٣", "الحد هو ٥"),
    ],
)
def test_a_negation_a_number_or_an_order_keeps_texts_apart_in_any_language(one, other):
    assert not similarity.says_the_same(one, other)
    assert similarity.says_the_same(one, f"  {one}.")
