"""The manual is run: a page's ```sh blocks in order, in an empty folder with runnel on the PATH."""

import os
import re
import subprocess

import pytest
from program import BUILD, ROOT, TIMEOUT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def commands_of(page):
    return "".join(re.findall(r"(?ms)^```sh\n(.*?)^```$", page.read_text()))


@pytest.mark.slow
@pytest.mark.parametrize("page", filter(commands_of, PAGES), ids=lambda page: page.name)
def test_the_commands_work(page, tmp_path):
    done = subprocess.run(
        ["bash", "-exo", "pipefail", "-c", commands_of(page)],
        cwd=tmp_path,
        env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
