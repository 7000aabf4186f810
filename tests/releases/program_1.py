"""A program written against the first release. Do not bring its imports up to date."""

# isort: skip_file
from core import secrets, store
from core.checkout import Checkout
from core.pending import Write
from flows import kinds, workspace
from ledger import policy as ledger_policy
from merge import conflicts, engine, ladder
from merge.tiers import clean, llm, pointer, structural, theirs, union
from merge.versions import Merged, Refused, Versions
from recall.index import Filters
from recall.search import Library
from flows import indexing, priming, views
from teamctx import observations, put_input
from teamctx import policy as team_policy

here = workspace.current()
checkout = here.open("team")
assert isinstance(checkout, Checkout)

facts = put_input.parse('{"content": "The kiln needs an hour"}')
(name,) = observations.record(checkout, facts, author=here.author, project=here.key)
store.save(checkout, [Write("docs/kiln.md", b"Hot\n")], "Describe the kiln\n", here.author)
assert secrets.find("Nothing to hide") is None
assert secrets.find("AKIA" + "Q7RT2MZX9KW4HJ3B").line == 1

result = engine.sync(checkout, team_policy.RULES, engine.Options(park=True))
assert isinstance(result, engine.Result) and result.pushed == 2 and result.error is None
assert conflicts.still_open(checkout) == []
assert kinds.RULES["ledger"] is ledger_policy.RULES

indexing.now(checkout)
with Library(views.of_workspace(here)) as library:
    assert [hit.document.id for hit in library.search("kiln", Filters(kinds=["observation"]))] == [name]
assert "ox query" in priming.text(str(here.root))

apart = Versions("notes.txt", b"a\nb\nc\n", b"A\nb\nc\n", b"a\nb\nC\n")
added = Versions("log.txt", b"a\n", b"a\nb\n", b"a\nc\n")
keyed = Versions("limits.json", b'{"a": 1, "b": 1}', b'{"a": 2, "b": 1}', b'{"a": 1, "b": 2}')
assert clean.merge(apart) == Merged(b"A\nb\nC\n")
assert union.merge(added) == Merged(b"a\nb\nc\n")
assert structural.merge(keyed) == Merged(b'{"a": 2, "b": 2}')
assert theirs.merge(added) == Merged(b"a\nc\n", lost="remote")
assert isinstance(pointer.merge(added), Refused)
assert llm.merge(added, lambda path, question: Refused("no model")) == Refused("no model")
for policy in (team_policy.policy(None), ledger_policy.policy(None)):
    assert ladder.climb(keyed, policy).steps[-1].tier == "structural"
print("done")
