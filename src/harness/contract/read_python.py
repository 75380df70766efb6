"""Parses a hook's Python, and the files of its own that it imports, without running any of it.

Reads {"root", "sources": [{"path", "text"}]} on stdin, and prints what the strict contract asks about.
"""

import ast
import io
import json
import sys
import tokenize
import warnings
from collections.abc import Iterator
from pathlib import Path

NEWER_THAN_3_10 = {"tomllib", "annotationlib", "compression"}
ALWAYS_A_SHELL = {"os.system", "os.popen", "subprocess.getoutput", "subprocess.getstatusoutput"}
ENVIRONMENTS = {"os.environ", "environ"}
VARIABLE_READERS = {"os.getenv", "getenv"} | {
    f"{environment}.{method}" for environment in ENVIRONMENTS for method in ("get", "pop", "setdefault")
}
NOT_OWN = {"site-packages", "node_modules", ".venv", "venv", ".git"}


def constants(tree: ast.Module) -> dict[str, str]:
    """The names that are bound once, to a string."""
    stores = [n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    stores += [n.arg for n in ast.walk(tree) if isinstance(n, ast.arg)]
    found = {}
    for node in tree.body:
        if isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Constant):
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                if isinstance(target, ast.Name) and stores.count(target.id) == 1:
                    found[target.id] = str(node.value.value)
    return found


def literal(node: ast.expr | None, known: dict[str, str]) -> str | None:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    return known.get(node.id) if isinstance(node, ast.Name) else None


def variable(node: ast.AST) -> ast.expr | None:
    """The name of the variable that a node reads."""
    if isinstance(node, ast.Call) and node.args and ast.unparse(node.func) in VARIABLE_READERS:
        return node.args[0]
    if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
        return node.slice if ast.unparse(node.value) in ENVIRONMENTS else None
    if isinstance(node, ast.Compare) and ast.unparse(node.comparators[0]) in ENVIRONMENTS:
        return node.left
    return None


def shell_command(node: ast.AST) -> ast.expr | None:
    """What a call hands to a shell."""
    if not isinstance(node, ast.Call):
        return None
    keywords = {keyword.arg: keyword.value for keyword in node.keywords}
    shell = keywords.get("shell", ast.Constant(value=False))
    is_off = isinstance(shell, ast.Constant) and not shell.value
    if is_off and ast.unparse(node.func) not in ALWAYS_A_SHELL:
        return None
    return node.args[0] if node.args else keywords.get("args")


def imported(node: ast.AST) -> Iterator[tuple[int, str, list[str]]]:
    """The level, the module and the names of each import."""
    if isinstance(node, ast.Import):
        yield from ((0, alias.name, []) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield node.level, node.module or "", [alias.name for alias in node.names]


def reused_quote(text: str) -> int | None:
    """The line of an f-string with its own quote inside. Since 3.12, `feature_version` lets that through."""
    quotes: list[str] = []
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        kind = tokenize.tok_name[token.type]
        if kind in ("STRING", "FSTRING_START") and any(quote in token.string for quote in quotes):
            return token.start[0]
        if kind == "FSTRING_START":
            quotes.append(token.string.lstrip("fFrR"))
        elif kind == "FSTRING_END":
            quotes.pop()
    return None


class Reader:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.seen: set[Path] = set()
        self.report: dict[str, set[str]] = {
            key: set() for key in ("variables", "imports", "version", "shell")
        }

    def read(self, path: Path, text: str) -> None:
        name = path.name if path != self.root else "the command"
        try:
            tree = ast.parse(text.removeprefix("\ufeff"), feature_version=(3, 10))
            compile(tree, name, "exec")
        except (SyntaxError, ValueError) as error:
            self.report["version"].add(f"{name}:{getattr(error, 'lineno', 1)} ({error.args[0]})")
            return
        if line := reused_quote(text.removeprefix("\ufeff")):
            self.report["version"].add(f"{name}:{line} (an f-string holds its own quote)")
        known = constants(tree)
        for node in ast.walk(tree):
            if read := literal(variable(node), known):
                self.report["variables"].add(read)
            if (command := shell_command(node)) and literal(command, known) is None:
                self.report["shell"].add(f"{name}:{command.lineno}")
            for level, module, names in imported(node):
                self.follow(path, level, module, names)

    def follow(self, path: Path, level: int, module: str, names: list[str]) -> None:
        top = module.partition(".")[0]
        folder = path.parents[min(level, len(path.parents)) - 1] if level else self.home_of(top, path.parent)
        if folder is None:
            if top in NEWER_THAN_3_10:
                self.report["version"].add(f"{top} is newer")
            elif top not in sys.stdlib_module_names:
                self.report["imports"].add(top)
            return
        base = folder.joinpath(*module.split("."))
        for stem in (folder / top, base, *(base / name for name in names)):
            for file in (Path(f"{stem}.py"), stem / "__init__.py"):
                if file.is_file() and file not in self.seen:
                    self.seen.add(file)
                    self.read(file, file.read_text("utf-8", "replace"))

    def home_of(self, module: str, beside: Path) -> Path | None:
        """The folder that holds a module of the hook's own, which may put that folder on `sys.path`."""
        if (beside / f"{module}.py").is_file():
            return beside
        if module in sys.stdlib_module_names:
            return None
        for pattern, depth in ((f"{module}.py", 0), (f"{module}/*.py", 1)):
            for file in self.root.rglob(pattern):
                if NOT_OWN.isdisjoint(file.relative_to(self.root).parts):
                    return file.parents[depth]
        return None


def main() -> None:
    warnings.simplefilter("ignore")
    request = json.load(sys.stdin.buffer)
    reader = Reader(Path(request["root"]))
    for source in request["sources"]:
        reader.read(reader.root / source["path"], source["text"])
    json.dump({key: sorted(items) for key, items in reader.report.items()}, sys.stdout)


if __name__ == "__main__":
    main()
