import pytest

from recall import hook


@pytest.fixture(autouse=True)
def patient_hooks(monkeypatch):
    monkeypatch.setattr(hook, "SECONDS", 60)
