import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamctx.distill import likeness
from teamctx.distill.likeness import DISPUTED, SAME, Wording

PAIRS = [
    ("The staging printer accepts eight connections", "the staging printer accepts 8 connections.", SAME),
    ("We retry a print job five times", "Print jobs are retried 5 times", SAME),
    ("On Fridays we never deploy", "We never deploy on Fridays", SAME),
    ("The nightly build needs 6 GB of memory", "The nightly build needs about 6GB memory", SAME),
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
]


@pytest.mark.parametrize(("one", "other", "expected"), PAIRS)
def test_pairs(one, other, expected):
    first, second = Wording(one), Wording(other)
    assert likeness.relation(first, second) == likeness.relation(second, first) == expected
    assert expected is None or set(first.signatures("p")) & set(second.signatures("p"))
    assert expected == SAME or first.key != second.key


SENTENCES = st.lists(st.sampled_from([word for pair in PAIRS for word in pair[0].split()]) | st.text(max_size=3))


@given(SENTENCES, SENTENCES)
def test_the_order_of_two_texts_does_not_matter(one, other):
    first, second = Wording(" ".join(one)), Wording(" ".join(one[1:] + other[:1]))
    assert likeness.relation(first, second) == likeness.relation(second, first)
