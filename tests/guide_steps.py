"""Follows a page of the manual as a reader would: from top to bottom, in the current folder."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

from command_line import call

ROOT = Path(__file__).parents[1]
GUIDES = ROOT / "docs/guides"


class Followed(NamedTuple):
    names: dict  # what the Python blocks defined
    ended: list  # each command's status and output, in order


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def commands(block):
    """The arguments of each `model-audit` command. Other programs are left out."""
    joined = block.replace("\\\n", " ")
    lines = re.findall(r"(?:^|[\s/])model-audit ([a-z]+ [^>|&;\n]*|demo$)", joined, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def follow(page, *, names=None, replace=None, statuses=(0,), **environment):
    """Runs the Python blocks and `model-audit` commands, and saves the YAML blocks that name a file.

    A YAML block that starts `# audit.yaml` is saved as that file, and one that starts `# add to audit.yaml`
    is appended to it. `names` are given to the Python blocks. `replace` maps text of the page's blocks, such
    as a download, to what runs in its place. Every command must end with one of `statuses`.
    """
    followed = Followed(dict(names or {}), [])
    steps = blocks(page)
    for old, new in (replace or {}).items():
        assert any(old in block for _, block in steps), f"{page.name} no longer has {old!r}"
        steps = [(kind, block.replace(old, new)) for kind, block in steps]
    for kind, block in steps:
        if kind == "python":
            exec(block, followed.names)
        elif kind == "yaml" and (named := re.match(r"# ([Aa]dd to )?(\S+\.ya?ml)\n", block)):
            with Path(named[2]).open("a" if named[1] else "w", encoding="utf-8") as file:
                file.write(block)
        elif kind == "sh":
            for arguments in commands(block):
                followed.ended.append(call(*arguments, **environment))
                assert followed.ended[-1].status in statuses, (arguments, followed.ended[-1])
    return followed
