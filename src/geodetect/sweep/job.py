"""What every job of the workflow does around its work."""

import gc
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path

from geodetect.core.checks import InputError


def require_same_code(planned: object, current: object) -> None:
    """Stop a job whose result would be filed under other code than made it."""
    if planned != current:
        raise InputError("the code changed after this job was planned: run again")


@contextmanager
def logged(log: str) -> Iterator[None]:
    """Send warnings and errors to the job's log. Only a fault of the program gets a traceback."""
    with Path(log).open("w", encoding="utf-8") as file, redirect_stderr(file):
        # Frozen objects are skipped by the collector: the libraries now, and all else at exit.
        gc.freeze()
        gc.enable()
        try:
            yield
            gc.freeze()
        except (InputError, OSError) as error:
            print(f"Error: {error}", file=file)
            sys.exit(1)
        except Exception:
            traceback.print_exc(file=file)
            sys.exit(1)
