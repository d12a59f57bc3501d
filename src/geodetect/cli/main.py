"""Run a subcommand, and turn what can go wrong into one line and an exit status."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from geodetect.cli.arguments import build_parser
from geodetect.core.checks import InputError


def script() -> int:
    """`main` for a process of its own. Collecting garbage would take a third of a short run."""
    gc.set_threshold(1_000_000)
    # Nothing here uses BLAS, whose idle threads would only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a terminal may lack a name's letters
    status = main()
    gc.freeze()
    return status


def main(words: Sequence[str] | None = None) -> int:
    parser = build_parser()
    arguments = parser.parse_args(words)
    if arguments.command is None:
        parser.print_help()
        return 2
    try:
        import_module(f"geodetect.cli.{arguments.command}").run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (InputError, OSError) as error:
        return _fail(error, 1)
    except MemoryError:
        return _fail(f"there is not enough memory for {vars(arguments).get('file', 'this')}", 1)
    except (KeyboardInterrupt, SystemError) as error:
        if not _is_interrupt(error):
            raise
        return _fail("interrupted", 130)
    return 0


def _is_interrupt(error: BaseException | None) -> bool:
    """numba wraps a Ctrl-C in a SystemError if it comes while a kernel returns arrays."""
    while isinstance(error, SystemError):
        error = error.__cause__
    return isinstance(error, KeyboardInterrupt)


def _fail(cause: object, status: int) -> int:
    print(f"geodetect: {cause}", file=sys.stderr)
    return status
