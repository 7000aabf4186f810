"""Rows for the table of old names, and the released functions that ox itself no longer calls."""

MODULES: dict[str, str] = {}
NAMES: dict[str, str] = {
    "core.workspace.workspace.sync_interval_minutes": "flows.timer.interval.sync_interval_minutes",
    "flows.doctor.checks.Orders": "flows.doctor.checks.Options",
    "flows.doctor.damage.set_up": "flows.doctor.damage.git_settings",
    "flows.doctor.decisions.copies": "flows.doctor.decisions.set_aside_copies",
    "flows.doctor.findings.alone": "core.repo.store.exclusive",
    "flows.doctor.offers.take": "flows.doctor.offers.queue",
    "flows.sync.adopt_local.Load": "flows.sync.adopt_local.Transfer",
    "flows.sync.adopt_local.over": "flows.sync.adopt_local.carry_over",
    "flows.sync.distill.by_timer": "flows.timer.chores.distill_daily",
    "flows.timer.control.Plan": "flows.timer.control.Timer",
    "flows.timer.scheduler.demand": "flows.timer.scheduler.check_call",
}
