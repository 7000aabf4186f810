"""Keeps released module paths and names working, through the table in `core.old_names`.

The table is loaded only when an import or a name fails, so code that uses today's names never pays for it.
"""

import sys

# The classes of `importlib.machinery`, without the millisecond that `importlib` takes to load.
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import PathFinder, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

_PACKAGES = ("cli.", "flows.", "recall.", "teamctx.", "ledger.", "merge.", "core.")


def install() -> None:
    sys.meta_path.insert(0, _Finder())


def _import(name: str) -> "ModuleType":
    __import__(name)
    return sys.modules[name]


class _Finder:
    def find_spec(self, name: str, path: "Sequence[str] | None", target: object = None) -> ModuleSpec | None:
        if not name.startswith(_PACKAGES):
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None:
            return _find_old_module(name)
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
        return spec


def _find_old_module(name: str) -> ModuleSpec | None:
    from core.old_names import MODULES

    if name in MODULES:
        return ModuleSpec(name, _Alias(name, MODULES[name]))
    if any(old.startswith(f"{name}.") for old in MODULES):
        return ModuleSpec(name, None, is_package=True)
    return None


class _Alias(SourceFileLoader):
    """Loads an old path as the very module that took its place, whose name is in `path`."""

    def exec_module(self, module: "ModuleType") -> None:
        sys.modules[self.name] = _import(self.path)


class _Loader(SourceFileLoader):
    """Loads one of today's modules, and lets it answer to the names that it used to have."""

    def create_module(self, spec: ModuleSpec) -> "ModuleType":
        module = type(sys)(spec.name)
        vars(module)["__getattr__"] = lambda name: _find_old_name(spec, name)
        return module


def _star_names(module: str) -> list[str]:
    """What `from module import *` gives: its public names, and those that it used to have."""
    from core.old_names import MODULES, NAMES

    if module in MODULES:
        return list(_import(MODULES[module]).__all__)
    return [*(name for name in vars(sys.modules[module]) if not name.startswith("_")), *NAMES.get(module, ())]


def _find_old_name(spec: ModuleSpec, name: str) -> object:
    if name == "__all__":
        return _star_names(spec.name)
    full_name = f"{spec.name}.{name}"
    folders = spec.submodule_search_locations
    # Python asks a package for each submodule before it imports it.
    is_submodule = folders and PathFinder.find_spec(full_name, folders)
    if not (name.startswith("__") or is_submodule):
        from core.old_names import MODULES, NAMES

        if name in NAMES.get(spec.name, ()):
            module, _, new_name = NAMES[spec.name][name].rpartition(".")
            return getattr(_import(module or spec.name), new_name)
        if spec.name in MODULES:  # a module that became a package
            return getattr(_import(MODULES[spec.name]), name)
    raise AttributeError(f"module {spec.name!r} has no attribute {name!r}")
