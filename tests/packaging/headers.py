"""The public headers of each library."""
import re

HEADERS = {
    "tickline": ["include/tickline/timeline.h", "timeline/clock/tickline_clock.h", "timeline/clock/tickline_audit.h"],
    "tickline-recorder": ["include/tickline/recorder.h"],
}


def declared(text):
    """The functions that a header's text declares, in order."""
    return re.findall(r"^(?!static)\w[\w *]*\b(tl_\w+)\(", text, re.MULTILINE)


def installed_name(header):
    """What follows #include once it is installed."""
    return header.removeprefix("include/").removeprefix("timeline/clock/")
