"""A release's public Python names, one a line: `module name`, `module function(parameters)`, `module Class.member`.

Parameters are written as in a `def`, without types. One that has a default ends in `=`.
"""

import ast

PACKAGES = ("cli", "flows", "recall", "teamctx", "ledger", "merge", "core")


def public_names(root):
    for package in PACKAGES:
        for path in sorted((root / package).rglob("*.py")):
            module = ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
            yield module
            for name in _defined(ast.parse(path.read_text()).body):
                yield f"{module} {name}"


def _defined(statements):
    for node in statements:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and not node.name.startswith("_"):
            is_property = any("property" in ast.unparse(each) for each in node.decorator_list)
            yield node.name if is_property else f"{node.name}({_parameters(node.args)})"
        elif isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
            yield node.name + _constructor(node)
            yield from (f"{node.name}.{member}" for member in _defined(node.body))
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            names = (each.id for target in targets for each in ast.walk(target) if isinstance(each, ast.Name))
            yield from (name for name in names if not name.startswith("_") and name not in ("TYPE_CHECKING", "T"))


def _constructor(node):
    for each in node.body:
        if isinstance(each, ast.FunctionDef) and each.name == "__init__":
            return f"({_parameters(each.args)})"
    is_record = any("dataclass" in ast.unparse(each) for each in node.decorator_list) and not node.bases
    if is_record or any(ast.unparse(each) == "NamedTuple" for each in node.bases):
        fields = [each for each in node.body if isinstance(each, ast.AnnAssign)]
        names = [each.target.id + "=" * bool(each.value) for each in fields if "ClassVar" not in ast.unparse(each)]
        keywords_only = any("kw_only" in ast.unparse(each) for each in node.decorator_list)
        return f"({','.join(['*'] * keywords_only + names)})"
    return ""


def _parameters(arguments):
    positional = [each.arg for each in (*arguments.posonlyargs, *arguments.args)]
    required = len(positional) - len(arguments.defaults)
    words = [name + "=" * (at >= required) for at, name in enumerate(positional) if name not in ("self", "cls")]
    if arguments.kwonlyargs:
        pairs = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
        words += ["*", *(each.arg + "=" * bool(default) for each, default in pairs)]
    return ",".join(words)
