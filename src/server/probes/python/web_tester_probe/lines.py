"""Turns the places that ran into the marks and functions of a file."""

from __future__ import annotations

import ast
import dis
import functools
import re
import warnings
from types import CodeType
from typing import Any, Iterator

from . import tracer


def _walk_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _walk_code(constant)


def _list_branches(node: ast.AST) -> list[ast.expr | ast.stmt]:
    """The parts of a node that may be passed over although their line runs."""
    if isinstance(node, ast.IfExp):
        return [node.body, node.test, node.orelse]
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
        return list(node.values[1:])
    if isinstance(node, ast.If) and node.body[0].lineno == node.lineno:
        return [node.body[0]]
    return []


class Outline:
    """What a file's text says about its lines, whatever ran."""

    def __init__(self, text: str) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(text)
            module = compile(tree, "<outline>", "exec", dont_inherit=True)
        self.lines = text.split("\n")
        starts = {line for code in _walk_code(module) for _, line in dis.findlinestarts(code)}
        # For each line of code, the line whose running proves it.
        self.proofs = {line: line for line in starts if line}
        self.branches = [part for node in ast.walk(tree) for part in _list_branches(node)]
        self.functions: list[tuple[str, int, int]] = []
        for node in ast.walk(tree):
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
                first = min(part.lineno for part in [node, *node.decorator_list])
                self.functions.append((node.name, first, node.end_lineno or first))
            elif isinstance(node, ast.stmt) and not hasattr(node, "body"):
                self._add_continuations(node)

    def _add_continuations(self, statement: ast.stmt) -> None:
        """The later lines of a long string or a list of constants have no code of their own."""
        if type(statement).__name__ == "Match":
            return
        span = range(statement.lineno, (statement.end_lineno or 0) + 1)
        proof = next((line for line in span if line in self.proofs), None)
        for line in span:
            if proof is not None:
                proof = self.proofs.setdefault(line, proof)

    def find_word(self, line: int, offset: int) -> int:
        """The column, in UTF-16 units, of the first word or string from a byte offset on."""
        text = self.lines[line - 1]
        start = len(text.encode()[:offset].decode(errors="ignore"))
        word = re.compile(r"""[\w"']""").search(text, start)
        return len(text[: word.start() if word else start].encode("utf-16-le")) // 2


_outline = functools.lru_cache(maxsize=2000)(Outline)


def _list_positions(places: set[Any]) -> dict[int, set[tuple[int, int, int]]]:
    """For each line, the column, last line and last column of each instruction that ran."""
    found: dict[int, set[tuple[int, int, int]]] = {}
    tables: dict[CodeType, list[Any]] = {}
    for code, offset in (place for place in places if isinstance(place, tuple)):
        # Python knows the columns of its instructions since 3.11.
        if hasattr(code, "co_positions"):
            if code not in tables:
                tables[code] = list(code.co_positions())
            line, last_line, column, last_column = tables[code][offset // 2]
            if column is not None:
                found.setdefault(line, set()).add((column, last_line, last_column))
    return found


def describe(source: tracer.Source, since: int) -> dict[str, Any]:
    """What ran after the time `since`, or at start-up."""
    outline = _outline(source.text)
    latest_early = tracer.START_UP if tracer.has_served else tracer.IMPORT
    ran = {place for place, time in source.times.copy().items() if time > since}
    active = bool(ran)
    ran |= {place for place, time in source.early.copy().items() if time <= latest_early}

    marks = [
        [line, outline.find_word(line, 0), proof in ran]
        for line, proof in outline.proofs.items()
        if line <= len(outline.lines)
    ]
    positions = _list_positions(ran)
    for part in outline.branches:
        if part.lineno in positions:
            end = (part.end_lineno or 0, part.end_col_offset or 0)
            inside = (at[0] >= part.col_offset and at[1:] <= end for at in positions[part.lineno])
            column = outline.find_word(part.lineno, part.col_offset)
            marks.append([part.lineno, column, any(inside)])

    called = {(code.co_name, code.co_firstlineno) for code in ran if isinstance(code, CodeType)}
    functions = [
        [first, last, (name, first) in called, name] for name, first, last in outline.functions
    ]
    # A branch that starts its line replaces the line's own mark.
    last_marks = {(line, column): [line, column, state] for line, column, state in marks}
    return {
        "path": source.path,
        "text": source.text,
        "active": active,
        "marks": list(last_marks.values()),
        "functions": functions,
    }
