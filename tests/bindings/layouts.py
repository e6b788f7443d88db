"""Where the fields of the public structs lie, as C has them. Bindings that restate a struct are held to it."""
import re
import subprocess

from tests.service import ROOT


def offsets_in_c(names):
    """For each struct, the offset of each field that is no struct itself, and then its size."""
    source = "#include <tickline/recorder.h>\n#include <tickline_clock.h>\n"
    source += "".join(f"int size_of_{name} = sizeof(struct {name});\n" for name in names)
    command = [
        "clang",
        "-fsyntax-only",
        "-Xclang",
        "-fdump-record-layouts",
        "-Iinclude",
        "-Itimeline/clock",
        "-xc",
        "-",
    ]
    dump = subprocess.check_output(command, input=source, cwd=ROOT, text=True)
    layouts = re.findall(r"^ +0 \| struct (\w+)\n(.*?)sizeof=(\d+)", dump, re.M | re.S)
    return {
        name: [*map(int, re.findall(r"^ +(\d+) \| +(?! |struct \w+ \w+$)", fields, re.M)), int(size)]
        for name, fields, size in layouts
        if name in names
    }
