"""A compiler launcher for a second copy of the source, so that no object is made twice.

Usage: reuse_objects.py BUILD [THEIRS=OURS]... -- COMMAND...

If BUILD has run the same command, but for those folders' names, its object is copied. Any other command is run.
"""

import json
import os
import shlex
import shutil
import sys
from itertools import pairwise
from pathlib import Path


def inputs_of(words):
    """The command without the names of what it writes."""
    outputs = {"-o", "-MT", "-MF"}
    return [word for before, word in pairwise(["", *words]) if not {before, word} & outputs and word != "-MD"]


def main():
    build, *folders = sys.argv[1 : sys.argv.index("--")]
    command = translated = sys.argv[sys.argv.index("--") + 1 :]
    for theirs, ours in (pair.split("=", 1) for pair in folders):
        translated = [word.replace(theirs, ours) for word in translated]
    listing = Path(build, "compile_commands.json")
    for entry in json.loads(listing.read_text()) if listing.exists() else []:
        words = shlex.split(entry["command"])
        if inputs_of(words) == inputs_of(translated):
            shutil.copyfile(Path(entry["directory"], words[words.index("-o") + 1]), command[command.index("-o") + 1])
            return
    os.execvp(command[0], command)


main()
