#!/bin/sh
# Ana and Ben share one memory. Everything happens in a temporary folder, which is removed at the end.
# It runs the `ox` on PATH, or the one that OX names, or this checkout's.
set -eu

OX=${OX:-$(command -v ox || echo "$(cd "$(dirname "$0")/.." && pwd)/scripts/ox")}
case $OX in /*) ;; */*) OX=$PWD/$OX ;; esac
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
unset OX_TEAM_URL OX_LEDGER_URL OX_SYNC GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE

quietly() { (who=$1 && shift && cd "$stage/$who/lantern" && OX_HOME=$stage/$who/ox "$OX" "$@"); }
as() { printf '\n%s$ ox' "$1" && (shift && printf ' %s' "$@") && echo && quietly "$@"; }
story() { printf '\n\n=== %s\n' "$1"; }
fail() { echo "The story went wrong: $1" >&2 && exit 1; }
needs_a_person() { status=0 && as "$@" || status=$?; [ "$status" = 3 ] || fail "exit status $status, not 3"; }
team_of() { echo "$stage/$1"/ox/data/teams/*; }
holds() { grep -rqF --exclude-dir=.git --exclude-dir=.ox "$2" "$(team_of "$1")" || fail "$1 lacks: $2"; }

git init --quiet --bare "$stage/memory.git"
for who in ana ben; do
    git init --quiet "$stage/$who/lantern"
    git -C "$stage/$who/lantern" config user.name "$who"
    git -C "$stage/$who/lantern" config user.email "$who@example.com"
    git -C "$stage/$who/lantern" remote add origin git@example.com:acme/lantern.git
done

story "Ana sets the project up. Ben gets .ox.toml with the code, and needs no URL."
as ana init --team "$stage/memory.git" --ledger "$stage/memory.git#ledger/lantern"
cp "$stage/ana/lantern/.ox.toml" "$stage/ben/lantern/"
as ben init

story "Both record something. Records are new files, so they cannot conflict."
as ana memory put "The staging printer accepts eight connections"
as ben memory put '{"content": "We retry a print job five times", "category": "decision"}'
printf '# Memory\n\nDeploy on Tuesdays.\n' >"$(team_of ana)/MEMORY.md"
printf '# Rules\n\n- Run the tests.\n' >"$(team_of ana)/AGENTS.md"
as ana sync
as ben sync
as ana sync
holds ben "eight connections"
holds ana "five times"

story "Both add a rule at the same place. The union tier keeps both."
echo "- Keep commits small." >>"$(team_of ana)/AGENTS.md"
echo "- Write dates in UTC." >>"$(team_of ben)/AGENTS.md"
quietly ana sync >/dev/null
as ben sync
as ben conflicts log
holds ben "Keep commits small"
holds ben "Write dates in UTC"

story "Both rewrite one line of MEMORY.md. It is parked, and Ben's other work still goes out."
printf '# Memory\n\nDeploy on Wednesdays.\n' >"$(team_of ana)/MEMORY.md"
printf '# Memory\n\nDeploy on Thursdays.\n' >"$(team_of ben)/MEMORY.md"
quietly ben memory put "Receipts are 80 mm wide" >/dev/null
quietly ana sync >/dev/null
needs_a_person ben sync
as ana sync
holds ana "80 mm wide"

story "Ana, the lead, resolves it from her own machine."
as ana status
as ana conflicts list
as ana conflicts show MEMORY.md
as ana conflicts resolve MEMORY.md --take local
as ana sync
as ben sync
holds ben "Deploy on Thursdays"

story "With --no-park, the same kind of conflict aborts the sync, and nothing changes until Ben decides."
printf '# Memory\n\nDeploy on Mondays.\n' >"$(team_of ana)/MEMORY.md"
printf '# Memory\n\nDeploy on Fridays.\n' >"$(team_of ben)/MEMORY.md"
quietly ana sync >/dev/null
needs_a_person ben sync --no-park
holds ben "Deploy on Fridays"
printf '# Memory\n\nDeploy on Mondays, never on Fridays.\n' >"$stage/agreed.md"
as ben conflicts resolve MEMORY.md --file "$stage/agreed.md"
as ben sync --no-park
as ana sync
holds ana "never on Fridays"

story "Both machines hold the same files, and nothing waits."
as ana status --check
diff -r -x .git "$(team_of ana)" "$(team_of ben)"
