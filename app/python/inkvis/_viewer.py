"""`inkvis serve`, embedded in a notebook."""

import atexit
import contextlib
import html
import os
import subprocess
import tempfile
from collections.abc import Callable


class CannotServe(OSError):
    """The program ended without giving an address."""


class Viewer:
    """The inkvis controls in a notebook's cell. It runs until it is closed or the kernel ends.

    `url` opens it in a tab of its own. It holds the secret token, so it is not printed.
    """

    def __init__(self, command_in: Callable[[str], list[str]], size: tuple[int, int] | None) -> None:
        self._size = size
        with contextlib.ExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="inkvis-"))
            notes = stack.enter_context(tempfile.TemporaryFile())
            # In a session of its own, it is spared when the kernel is interrupted.
            process = stack.enter_context(
                subprocess.Popen(
                    command_in(folder),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=notes,
                    env=os.environ | {"INKVIS_ENDS_WITH_STDIN": "1"},
                    start_new_session=True,
                )
            )
            assert process.stdout is not None
            self.url = process.stdout.readline().decode().strip()
            if not self.url:
                status = process.wait()
                notes.seek(0)
                raise CannotServe(os.fsdecode(notes.read()).strip() or f"inkvis serve ended with status {status}")
            # To close its input is not enough, since workers that are forked later hold that open too.
            stack.callback(process.communicate, b"\n")
            self._resources = stack.pop_all()
        # This also keeps it alive, since the cell shows it after the last reference has gone.
        atexit.register(self.close)

    def close(self) -> None:
        """Ends it, once any file that it is writing is whole."""
        atexit.unregister(self.close)
        self._resources.close()

    def __repr__(self) -> str:
        return f"<inkvis.Viewer at {self.url.partition('?')[0]}>"

    def _repr_html_(self) -> str:
        width, height = self._size or ("100%", 720)
        return (
            f'<iframe src="{html.escape(self.url)}" title="inkvis" width="{width}" height="{height}"'
            ' style="border: 0" allow="clipboard-write"></iframe>'
        )
