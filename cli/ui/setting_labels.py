"""The settings in plain words, in the groups and the order of their page."""

GROUPS = {
    "What agents are told": {
        "memory.enabled": "Show agents the memory",
        "recall.on_start": "When a session starts",
        "recall.on_prompt": "On each prompt",
        "recall.on_file": "When a file is opened",
        "recall.on_failure": "When a command fails",
        "memory.list_lines": "Memories listed at the start",
        "memory.fade_days": "Days until an unused memory fades",
        "recall.session_bytes": "Bytes offered in a session",
        "recall.days": "Days of sessions and plans",
        "recall.murmur_days": "Days of murmurs",
    },
    "Search": {
        "search.meaning": "Search by meaning",
        "search.model": "Model for meaning",
        "docs.paths": "More files to search",
    },
    "Suggestions and review": {
        "review.required": "Review what agents write",
        "suggestions.enabled": "Suggest memories",
        "suggestions.weekly": "Look for suggestions weekly",
        "suggestions.review": "Approve suggestions by hand",
        "suggestions.model": "Program that suggests",
        "suggestions.model_id": "Model that suggests",
    },
    "Sessions and summaries": {
        "sessions.record": "Record sessions",
        "distill.model": "Program that words summaries",
        "model.timeout_seconds": "Seconds to wait for a model",
    },
    "Sync and team": {
        "sync.park": "Keep syncing past a conflict",
        "sync.timeout_seconds": "Seconds to wait for the network",
        "commit.sign": "Sign commits",
        "commit.prefix": "Start of commit messages",
        "team.heartbeat": "Tell the team about this machine",
        "notify.command": "Notifications",
    },
}
LABELS = {name: label for group in GROUPS.values() for name, label in group.items()}
