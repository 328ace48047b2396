"""Writes docs/commands.md from the commands' own help: `python docs/generate_commands.py`."""

import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from corpusmith.cli.commands import COMMANDS
from corpusmith.cli.main import load

PAGE = Path(__file__).with_name("commands.md")
HEAD = """# Commands

This page is generated from `--help` by `python docs/generate_commands.py`. A command that uses a
store takes `--db`, and one that reports takes `--json`; see [the store](store.md). The options for
reading files are [listed once](#options-for-reading-files).
"""
_EVERYWHERE = ("--db", "--json")


def _leaves(name: str, command: Any) -> Iterator[tuple[str, Any]]:
    if not hasattr(command, "commands"):
        yield name, command
    for sub, inner in getattr(command, "commands", {}).items():
        yield from _leaves(f"{name} {sub}", inner)


def _row(option: Any) -> str:
    value = "" if option.is_flag else f" {option.metavar or 'VALUE'}"
    text = " ".join((option.help or "").split())
    if option.required:
        text += " Required."
    elif not option.is_flag and option.default not in (None, "", (), []):
        text += f" Default: `{option.default}`."
    cells = (f"`{option.opts[0]}{value}`", text.strip())
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _table(options: list[Any]) -> list[str]:
    return ["| option | |\n|---|---|\n" + "\n".join(map(_row, options))] if options else []


def page() -> str:
    blocks, reading, panel = [HEAD.strip()], {}, None
    for group, entry in COMMANDS.items():
        if entry.panel != panel:
            blocks.append(f"## {(panel := entry.panel)}")
        for name, command in _leaves(group, load(group)):
            arguments = [p for p in command.params if p.param_type_name == "argument"]
            options = [p for p in command.params if p not in arguments and not p.hidden]
            shared = [p for p in options if p.rich_help_panel == "Reading files"]
            reading |= {option.opts[0]: option for option in shared}
            usage = [
                p.metavar or (p.name.upper() if p.required else f"[{p.name.upper()}]")
                for p in arguments
            ]
            blocks += [f"### `{' '.join([name, *usage])}`", inspect.cleandoc(command.help or "")]
            blocks += _table(
                [p for p in options if p not in shared and p.opts[0] not in _EVERYWHERE]
            )
            if shared:
                blocks.append("For files: " + " ".join(f"`{p.opts[0]}`" for p in shared))
    blocks += ["## Options for reading files", *_table([reading[name] for name in sorted(reading)])]
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
