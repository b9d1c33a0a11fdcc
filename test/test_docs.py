"""The paths and links in the docs lead somewhere."""

import re
import subprocess
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from support import ROOT

MARKDOWN = MarkdownIt("commonmark").enable("table")
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("models/*.md")])
FILES = subprocess.check_output(
    ["git", "ls-files", "-co", "--exclude-standard"], cwd=ROOT, text=True
)
# Any tail of a path names it: the docs write `core/settings.py`, or `settings.py` under `core`.
KNOWN = {
    "/".join(path.parts[start:])
    for file in map(PurePosixPath, FILES.splitlines())
    for path in (file, *file.parents)
    for start in range(len(path.parts))
}
OUR_FOLDERS = ("config", "deepwl_ros", "docs", "examples", "launch", "models", "scripts", ".ci")
WORD = re.compile(r"(?<![\w./$}~*-])[\w.-]+(?:/[\w.-]+)*(?![\w./*{-])|(?<=\)/)config/[\w.-]+")


def tokens(text):
    for block in MARKDOWN.parse(text):
        yield from (block, *(block.children or ()))


def anchors(text):
    """As GitHub makes them."""
    blocks = MARKDOWN.parse(text)
    titles = [blocks[at + 1] for at, block in enumerate(blocks) if block.type == "heading_open"]
    plain = ("".join(part.content for part in title.children).lower() for title in titles)
    return {re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in plain}


def broken_links(page):
    for token in tokens(page.read_text()):
        link = urlsplit(token.attrs.get("href") or token.attrs.get("src") or "")
        target = page.parent / unquote(link.path) if link.path else page
        if not link.scheme and not (
            target.exists() and (not link.fragment or link.fragment in anchors(target.read_text()))
        ):
            yield link.geturl()


def missing_paths(page):
    """Of the project's own files. Other names in the docs are the user's."""
    code = (token for token in tokens(page.read_text()) if token.type in ("code_inline", "fence"))
    for word in (word for token in code for word in WORD.findall(token.content)):
        folder, _, rest = word.partition("/")
        if (word.endswith(".py") or (rest and folder in OUR_FOLDERS)) and word not in KNOWN:
            yield word


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_and_paths_lead_somewhere(page):
    assert list(broken_links(page)) == []
    # The changelog names files that are gone.
    if page.name != "CHANGELOG.md":
        assert list(missing_paths(page)) == []


def test_what_leads_nowhere_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# If `tf` tilts, stop\n[a](#if-tf-tilts-stop) [b](#gone) ![c](gone.png) [d](page.md#no)\n"
        "`core/settings.py` `core/gone.py` `trip/boat.yaml`\n```\nscripts/gone --now\n```\n"
    )
    assert list(broken_links(page)) == ["#gone", "gone.png", "page.md#no"]
    assert list(missing_paths(page)) == ["core/gone.py", "scripts/gone"]
