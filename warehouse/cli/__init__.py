"""The command line: its arguments and exit status. Nothing heavy is imported before a command runs."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from glothouse.core.errors import GlothouseError, UsageError, explained
from glothouse.execution import executors
from glothouse.ingest.events import EXTRACTORS, KINDS
from glothouse.reports import escapes, tables

INTERRUPTED = 130
_RELEASE_FORMATS = (
    "oscar (OSCAR's default), jsonl (the others'), parquet, text, megatron, nanotron or olmo for a mix, or your own"
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See `{self.prog} --help`.")


def _assignment(text: str) -> tuple[str, str]:
    name, is_assignment, value = text.partition("=")
    if not is_assignment:
        raise argparse.ArgumentTypeError(f"write recipe.key=value, not {text}")
    return name.strip(), value


def _add_workers(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("workers").add_argument
    add("--jobs", type=int, metavar="N", help="worker processes (default all cores)")
    add("--memory", metavar="SIZE", help="for all workers together, such as 4GB (default most of what there is)")
    add("--executor", choices=executors.NAMES, help="where they run (default $GLOTHOUSE_EXECUTOR, else local)")
    add("--ray-address", metavar="HOST:PORT", help="a cluster's head (default $RAY_ADDRESS, else Ray is started here)")


def parser() -> argparse.ArgumentParser:
    top = _Parser(prog="glothouse", description="Build text corpora from the web, in SQL.")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str, reads: bool = False, has_warehouse: bool = True) -> argparse.ArgumentParser:
        one = commands.add_parser(
            name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.", allow_abbrev=False
        )
        if has_warehouse:
            one.add_argument(
                "-w",
                "--warehouse",
                default="corpus",
                metavar="DIR",
                help="its folder (default ./corpus), or s3://BUCKET/PREFIX",
            )
        if reads:
            one.add_argument("--at", metavar="VERSION", help="a version's number or tag (default the newest)")
        return one

    build = command("build", "add inputs to a warehouse and bring it up to date")
    add = build.add_argument
    add("inputs", nargs="*", metavar="INPUT", help="files, folders, globs, URLs, or listings such as wet.paths.gz")
    add("--select", action="append", default=[], metavar="RECIPE_OR_MODEL", help="what to build (default oscar)")
    add("--var", action="append", default=[], type=_assignment, metavar="RECIPE.KEY=VALUE", help="set a variable")
    add("--reset", action="append", default=[], metavar="RECIPE.KEY", help="forget a variable that was set")
    add("--lid-model", metavar="REF", help="every recipe's language model: a name, hf://owner/repo/file or a path")
    add("--blocklist", metavar="DIR", help="a UT1 folder, for every recipe")
    add("--buckets", type=int, metavar="N", help="for models that shuffle (default by size and memory)")
    add("--dropped-text", choices=("keep", "discard"), help="of documents that every recipe drops (default keep)")
    add("--allow-damaged", action="store_true", help="exit with 0, not 3, if some input is damaged")
    add("--dry-run", action="store_true", help="say what would run, why and at what cost, and change nothing")
    add("--verify", action="store_true", help="read every version's partitions, and rebuild those that are corrupt")

    _add_workers(build)

    add = build.add_argument_group("how this call's inputs are read").add_argument
    add("--collection", metavar="NAME", help="a name for them (default `default`)")
    add("--extractor", choices=EXTRACTORS, help="of the text of HTML (default trafilatura)")
    add("--extract-timeout", type=float, metavar="SECONDS", help="for one page (default 30)")
    add("--text-field", metavar="NAME", help="the column of text (default text or content)")
    add("--html-field", metavar="NAME", help="a column of HTML to take the text from")
    add("--url-field", metavar="NAME", help="the column of URLs (default url)")
    add("--read-as", choices=KINDS, help="(default by content and name)")
    add("--encoding", metavar="NAME", help="of JSONL, CSV and text files (default UTF-8, else detected)")
    add("--base-url", metavar="URL", help="where the files in a listing or an index are (default Common Crawl)")
    add("--limit", type=int, metavar="N", help="take the first N files of each listing, folder or glob")

    add = command("sql", "run a query, or open a shell", reads=True).add_argument
    add("query", nargs="?", metavar="QUERY", help="(default a shell, or what is piped in)")
    add("--format", choices=tables.FORMATS, default="table", help="(default table)")

    add = command("report", "print one of the papers' tables", reads=True).add_argument
    add("name", metavar="NAME", help="languages, all, or another of those in docs/reports.md")
    add("--set", action="append", default=[], type=_assignment, metavar="KEY=VALUE", help="a setting of that report")
    add("--against", metavar="VERSION", help="a version to compare with, as in `sizes` and `topics`")
    add("--recipe", metavar="R", help="(default the first one selected that has what the report needs)")
    add("--format", choices=tables.FORMATS, help="(default by the ending of PATH, else table)")
    add("-o", "--output", metavar="PATH", help="write to this file")

    add = command("export", "write a recipe's documents as a release", reads=True).add_argument
    add("recipe", metavar="RECIPE", help="one that is built")
    add("folder", metavar="DIR", help="a new or empty folder, or s3://BUCKET/PREFIX")
    add("--format", metavar="NAME", help=_RELEASE_FORMATS)
    add("--where", metavar="SQL", help="a condition on the columns of RECIPE.documents")
    add("--rehydrate", action="store_true", help="write each document as often as its weight says")
    add("--part-size", default="1GB", metavar="SIZE", help="the most in one file, uncompressed (default 1GB)")
    add("--jobs", type=int, metavar="N", help="threads that read, sort and write (default all cores)")
    add("--memory", metavar="SIZE", help="beyond this, sorting goes through the disk (default most of what there is)")

    add = command("explain", "show a document's way through each recipe", reads=True).add_argument
    add("document", metavar="URL_OR_ID", help="its URL or doc_id, or with --token a shard of an exported mix")
    add("--token", type=int, metavar="N", help="find the document that has this token of the shard, from 0")
    add("--recipe", metavar="R", help="(default all)")

    search = command("search", "find a phrase in a recipe's documents, or count words", reads=True)
    add = search.add_argument
    add("phrase", nargs="?", metavar="PHRASE", help="plain text, in any case")
    add("--recipe", metavar="R", help="raw has every document read (default the first one selected)")
    add("--site", metavar="HOST", help="only there and in its subdomains")
    add("--language", metavar="L", help="only in this language")
    add("--limit", type=int, metavar="N", help="the most rows (default 20 collocates or n-grams, else all)")
    add("--chars", type=int, default=40, metavar="N", help="of context on each side (default 40)")
    add("--window", type=int, default=5, metavar="N", help="how many words away a collocate may be (default 5)")
    add("--format", choices=tables.FORMATS, default="table", help="(default table)")
    add = search.add_mutually_exclusive_group().add_argument
    add("--count", action="store_true", help="count the matches and their documents")
    add("--by", choices=("language", "site"), help="count them for each of these")
    add("--collocates", action="store_true", help="list the words that keep the phrase company")
    add("--ngrams", type=int, metavar="N", help="list the commonest runs of N words, without a phrase")

    add = command(
        "explore", "serve a local site for reading and marking documents, and tuning rules", reads=True
    ).add_argument
    add("--port", type=int, default=0, metavar="N", help="on 127.0.0.1 (default any that is free)")

    command("status", "show versions, settings, sizes, times and what is stale", reads=True)

    add = command("diff", "compare two versions, or two recipes of one version", reads=True).add_argument
    add("first", metavar="A", help="a version's number or tag, a recipe, or VERSION:RECIPE")
    add("second", metavar="B", help="the same, of what to compare it with")
    add("--recipe", metavar="R", help="(default all that both versions have)")
    add("--format", choices=("table", "markdown"), help="markdown gives release notes (default by PATH, else table)")
    add("-o", "--output", metavar="PATH", help="write to this file")

    add = command("tag", "name a version, which also keeps it from gc", reads=True).add_argument
    add("name", metavar="NAME", help="such as v1.0")
    add("--delete", action="store_true", help="take the tag off")

    add = command("gc", "free what no tagged, recent or open version uses").add_argument
    add("--keep", type=int, default=3, metavar="N", help="how many versions count as recent (default 3)")

    remove = command("remove", "take inputs out and publish the rest")
    remove.add_argument("names", nargs="+", metavar="FILE_OR_COLLECTION", help="also a folder or a glob")
    _add_workers(remove)

    takedown = command("takedown", "withhold pages from every version, or list the requests")
    add = takedown.add_argument
    add("inputs", nargs="*", metavar="URL_HOST_OR_ID", help="a host counts with its subdomains")
    add("--from", dest="from_file", metavar="FILE", help="a list of those, one on each line; - is standard input")
    add("--reason", default="", metavar="TEXT", help="for the receipt and the list")
    add("--format", choices=tables.FORMATS, default="table", help="of the list (default table)")
    add = takedown.add_mutually_exclusive_group().add_argument
    add("--purge", action="store_true", help="also erase their text from the warehouse, for good")
    add("--undo", action="store_true", help="lift these requests")

    add = command("train", "train a classifier or a tokenizer on a query's rows", reads=True).add_argument
    add("query", metavar="QUERY", help="with `text`, and for a classifier `label`; then a tenth is held out")
    add("--kind", choices=["classifier", "tokenizer"], default="classifier", help="fastText (the default), or BPE")
    add("--vocab-size", type=int, metavar="N", help="a tokenizer's entries, with the end token (default 32768)")
    add("-o", "--output", required=True, metavar="FILE", help="where the model goes")
    add("--jobs", type=int, default=1, metavar="N", help="threads (default 1, which makes a classifier repeatable)")

    node = command("node", "make this machine a node of a Ray cluster, until it is stopped", has_warehouse=False)
    node.add_argument("head", metavar="HOST:PORT", help="the head's address; the machine that has it becomes the head")
    node.add_argument("ray_options", nargs=argparse.REMAINDER, metavar="RAY_OPTION", help="such as --num-cpus=8")

    add = command("init", "start a project for your own models and UDFs").add_argument
    add("folder", nargs="?", default=".", metavar="DIR", help="(default this folder)")
    return top


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    """Inputs may stand between options, which argparse's subcommands do not allow."""
    top = parser()
    options, rest = top.parse_known_args(arguments)
    if rest and (options.command not in ("build", "takedown") or any(word.startswith("-") for word in rest)):
        raise UsageError(f"Unknown arguments: {' '.join(rest)}. See `glothouse {options.command} --help`.")
    if rest:
        options.inputs += rest
    return options


def main(arguments: Sequence[str] | None = None, handles_signals: bool = False) -> int:
    try:
        options = _parse(sys.argv[1:] if arguments is None else arguments)
        from glothouse.cli import commands, signals

        if handles_signals:
            signals.handle()
        with signals.as_interrupt(), explained():
            status: int | None = getattr(commands, options.command)(options)
            sys.stdout.flush()
        return status or 0
    except GlothouseError as error:
        print("glothouse:", escapes.terminal(str(error), keep="\n"), file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        print("glothouse: interrupted.", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # such as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def run() -> NoReturn:
    gc.set_threshold(100_000)  # imports make many objects and few cycles
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    status = main(handles_signals=True)
    gc.freeze()  # or the last collection would go through all of them
    sys.exit(status)
