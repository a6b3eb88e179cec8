"""What holds for the project as a whole."""

import ast
import doctest
import re
from importlib import import_module

import pytest

import replay_tools
import streamseg
from tests.data import ROOT

MAY_IMPORT = {
    "core": set(),
    "formats": {"core"},
    "service": {"formats", "core"},
    "offline": {"formats", "core"},
    "monitor": {"service", "formats", "core"},
    "replay_tools": {"service", "formats", "core"},
    "cli": {"monitor", "replay_tools", "service", "offline", "formats", "core"},
}
NO_SOCKETS = {"asyncio", "socket", "aiohttp", "aiomqtt"}
FORBIDDEN = {
    "core": NO_SOCKETS | {"time", "datetime", "os", "pathlib", "io", "logging"},
    "formats": NO_SOCKETS,
}


def imports_of(layer):
    folder = ROOT / layer if layer == "replay_tools" else ROOT / "streamseg" / layer
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_point_one_way(layer):
    names = set(imports_of(layer))
    ours = {
        name.removeprefix("streamseg.").split(".")[0]
        for name in names
        if name.startswith(("streamseg", "replay_tools"))
    }
    assert layer in ours and ours - {layer} <= MAY_IMPORT[layer]
    assert not {name.split(".")[0] for name in names} & FORBIDDEN.get(layer, set())


@pytest.mark.parametrize("package", [streamseg, replay_tools])
def test_every_public_name_exists_and_is_documented(package):
    manual = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
    assert [name for name in package.__all__ if not (getattr(package, name) and f"`{name}" in manual)] == []


@pytest.mark.parametrize("module", ["streamseg.core.segmenter", "streamseg.core.simplify"])
def test_docstring_examples(module):
    failed, tried = doctest.testmod(import_module(module))
    assert tried and not failed


def test_links_in_the_docs_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
