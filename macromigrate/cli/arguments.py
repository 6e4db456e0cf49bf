"""Declares the subcommands and their flags."""

import argparse
from functools import partial

from macromigrate import __version__

Parser = argparse.ArgumentParser
Switch = argparse.BooleanOptionalAction


def _not_empty(word: str) -> str:
    """Refuses an empty value, so that an unset variable cannot turn `--patches "$DIR"` into an apply."""
    if not word:
        raise argparse.ArgumentTypeError("expected a value, not an empty string")
    return word


def _patterns(word: str) -> list[str]:
    return word.split(",")


def _settings_options(parser: Parser) -> None:
    group = parser.add_argument_group("settings")
    group.add_argument(
        "--rules", action="append", metavar="FILE", help="load your own dialect, target or wording"
    )
    choice = group.add_mutually_exclusive_group()
    choice.add_argument("--config", default=None, metavar="FILE", help="use this settings file and no other")
    choice.add_argument("--isolated", action="store_true", default=False, help="use no settings file")


def _migration_options(parser: Parser) -> None:
    _writing_options(parser)
    _file_options(parser)


def _writing_options(parser: Parser) -> None:
    add = parser.add_argument_group("what to write").add_argument
    add(
        "--from",
        dest="from_",
        action="append",
        metavar="NAMES",
        help="dialects to read (default: glog,python)",
    )
    add("--to", metavar="NAME", help="the C++ target (default: paddle)")
    add(
        "--trust",
        action="append",
        metavar="HEADER",
        help="vouch that this header's macros act as the dialect's",
    )
    add("--unsafe-fixes", action=Switch, help="also rewrite where a throw behaves differently")
    add(
        "--assume-exceptions", action=Switch, help="rewrite even if a build file turns exceptions or RTTI off"
    )
    add("--debug-checks", choices=("leave", "guard", "always"), help="debug-only checks (default: leave)")
    add("--error-kind", metavar="NAME", help="default: InvalidArgument; `auto` picks by the condition")
    add("--line-length", type=int, metavar="N", help="default: 80 for C++, 88 for Python")
    add("--exception", metavar="CLASS", help="Python: raise this built-in, pkg.module:Class, or `auto`")
    add("--asserts", choices=("all", "arguments"), help="Python: which asserts to rewrite (default: all)")
    add("--keep-assert", action=Switch, help="Python: only add the missing messages")
    add("--flip-comparisons", action=Switch, help="Python: negate every == as !=, and every != as ==")
    add("--include-tests", action=Switch, help="Python: visit test files too")


def _file_options(parser: Parser) -> None:
    parser.add_argument(
        "paths", nargs="*", default=[], metavar="PATH", help="files or folders (default: .), or -"
    )
    _pattern_options(parser)
    add = parser.add_argument_group("which lines").add_argument
    add("--since", metavar="REF", help="only checks on lines changed since this git ref")
    add("--staged", action="store_true", default=False, help="only checks on staged lines")
    add("--stdin-filename", default=None, metavar="PATH", help="the file that standard input stands for")
    _settings_options(parser)


def _pattern_options(parser: Parser) -> None:
    add = parser.add_argument_group("which files").add_argument
    add("--include", action="extend", type=_patterns, metavar="PATTERN", help="visit only these")
    add("--exclude", action="extend", type=_patterns, metavar="PATTERN", help="pass over these")
    add(
        "--default-excludes", action=Switch, help="pass over vendored code and virtual environments (default)"
    )


def _init_options(parser: Parser) -> None:
    parser.add_argument(
        "folder", nargs="?", default=None, metavar="FOLDER", help="default: the project's root"
    )
    parser.add_argument(
        "--dry-run", action="store_true", default=False, help="write nothing; say what it would"
    )
    _writing_options(parser)
    _pattern_options(parser)
    _settings_options(parser)
    parser.set_defaults(since=None, staged=False, stdin_filename=None, repair_outside=True)


def _apply_options(parser: Parser) -> None:
    _migration_options(parser)
    group = parser.add_argument_group("how to apply")
    choice, add = group.add_mutually_exclusive_group(), group.add_argument
    choice.add_argument("--dry-run", action="store_true", default=False, help="write nothing; print a diff")
    choice.add_argument("--patches", default=None, metavar="DIR", help="write a series of patches instead")
    add("--max-files", type=int, metavar="N", help="files in one patch (default: 19)")
    add("--max-lines", type=int, metavar="N", help="added lines in one patch (default: 999)")
    add(
        "--repair-outside",
        action="store_true",
        default=False,
        help="also make the repairs that these files need in the project's other files",
    )
    add(
        "--add-ignores",
        action="store_true",
        default=False,
        help="mark each check that is left with a comment",
    )
    add("--interactive", action="store_true", default=False, help="ask about each rewrite")
    add("--verify", metavar="FILE", help="prove the rewrites with this compile_commands.json")
    add("--verify-flag", action="append", metavar="FLAG", help="add a compiler flag, such as an include path")
    add("--clang-format", action=Switch, help="format the rewritten statements in the project's style")
    add = parser.add_argument_group("messages").add_argument
    add("--messages", default=None, metavar="FILE", help="take the words from this message file")
    add("--message-command", default=None, metavar="CMD", help="send source code to this program for words")
    add("--message-timeout", type=int, default=300, metavar="SECONDS", help="for one batch (default: 300)")


def _messages_options(parser: Parser) -> None:
    parser.add_argument("action", choices=("export", "instructions"))
    parser.add_argument(
        "-o", "--output", default="messages.jsonl", metavar="FILE", help="default: messages.jsonl"
    )
    _migration_options(parser)


def _output_options(parser: Parser) -> None:
    add = parser.add_argument_group("output").add_argument
    add("--output-format", choices=("text", "concise", "json", "sarif", "github"), help="default: text")
    add("--statistics", action=Switch, help="count by macro and by reason")


def _check_options(parser: Parser) -> None:
    parser.add_argument(
        "--strict", action=Switch, help="also fail on checks that are left, and on unused suppressions"
    )
    _migration_options(parser)
    _output_options(parser)


def _lint_options(parser: Parser) -> None:
    parser.add_argument("--to", metavar="NAME", help="the target whose calls to read (default: paddle)")
    add = parser.add_argument_group("which lints").add_argument
    add("--select", action="append", metavar="NAMES", help="report only these lints")
    add("--ignore", action="append", metavar="NAMES", help="do not report these lints")
    add = parser.add_argument_group("fixes").add_argument
    add("--fix", action="store_true", default=False, help="mend the mistakes that have a safe fix")
    add("--dry-run", action="store_true", default=False, help="write nothing; print the fixes as a diff")
    add("--unsafe-fixes", action=Switch, help="also make the fixes that change behaviour")
    add("--line-length", type=int, metavar="N", help="where fixed lines wrap (default: the formatter's)")
    _file_options(parser)
    _output_options(parser)


def _report_options(parser: Parser) -> None:
    parser.add_argument("-o", "--output", default="report.html", metavar="FILE", help="default: report.html")
    _migration_options(parser)
    # A check that waits for a repair is shown with its rewrite, and its command gets the flag.
    parser.set_defaults(repair_outside=True)


def _rules_options(parser: Parser) -> None:
    parser.add_argument("action", nargs="?", choices=("list", "show", "test"), default="list")
    parser.add_argument(
        "names", nargs="*", default=[], metavar="NAME", help="a rule's name or, for test, its file"
    )
    _settings_options(parser)


def _explain_options(parser: Parser) -> None:
    parser.add_argument(
        "reason", nargs="?", default=None, metavar="REASON", help="leave out to list them all"
    )


COMMANDS = {
    "init": (_init_options, "ready a project: make repairs, write settings, and list all that blocks it"),
    "apply": (_apply_options, "rewrite checks in place, or show the diff"),
    "check": (_check_options, "list what would be rewritten and what is left"),
    "lint": (_lint_options, "list the mistakes in the target's own checks"),
    "report": (_report_options, "write the state of the migration as one HTML page"),
    "messages": (_messages_options, "write the messages to a file, for a person or an assistant to reword"),
    "rules": (_rules_options, "list, show and test rule files"),
    "explain": (_explain_options, "say why such a check is left or reported, and what to do"),
}


def parser_for(command: str) -> Parser:
    add_options, description = COMMANDS[command]
    # A flag that was not given must stay absent, or it would override the settings file.
    parser = Parser(
        f"macromigrate {command}",
        description=description,
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
        # Each flag that is added makes a formatter, and one without a width imports shutil to find it.
        formatter_class=partial(argparse.HelpFormatter, width=80),
    )
    parser.register("type", None, _not_empty)
    add_options(parser)
    parser.formatter_class = argparse.HelpFormatter
    return parser


def top_parser() -> Parser:
    parser = Parser("macromigrate", description="Rewrite check macros and asserts as explicit errors.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, (_, description) in COMMANDS.items():
        commands.add_parser(name, help=description)
    return parser
