"""Stands in for macOS's `sandbox-exec` on Linux.

It takes the same command line, reads the profile, and holds the command to the profile's paths by
Landlock. The project's seccomp filters play the rest. So it shows that the harness asks for the
right files and drives the program rightly, and not what Seatbelt makes of the profile.
"""

import getopt
import os
import re
import sys
from glob import escape
from pathlib import Path

from harness.run.inside import jail
from harness.run.sandbox import landlock, seccomp
from harness.run.sandbox.readable import Readable


def parse(profile):
    """Return a profile's rules as nested lists."""
    stack = [[]]
    for token in re.findall(r';.*|#?"[^"]*"|[()]|[^\s()]+', profile):
        if token == "(":
            stack.append([])
        elif token == ")":
            closed = stack.pop()
            stack[-1].append(closed)
        elif not token.startswith(";"):
            stack[-1].append(token.strip('"'))
    [rules] = stack
    return rules


def paths(rules, parameters, action, operation):
    """List the parameters' paths beneath which the rules allow or deny an operation."""
    found = []
    for rule in rules:
        if rule[0] == action and operation in rule:
            for part in rule:
                match part:
                    case ["subpath", ["param", name]]:
                        found.append(parameters[name])
    return found


def main():
    options, command = getopt.getopt(sys.argv[1:], "D:p:")
    parameters = dict(value.split("=", 1) for flag, value in options if flag == "-D")
    rules = parse(dict(options)["-p"])
    assert rules[:2] == [["version", "1"], ["deny", "default"]]
    [folder] = paths(rules, parameters, "allow", "file-write-data")
    allowed = map(escape, paths(rules, parameters, "allow", "process-exec"))
    readable = Readable(allowed, [], paths(rules, parameters, "deny", "file-read-data"))
    ruleset = landlock.ruleset(landlock.version(), readable.grants, Path(folder))
    filters = seccomp.filters(os.uname().machine)
    jail.drop_privileges()
    jail.enter_landlock(ruleset)
    jail.Filter(filters.servers).install()
    jail.Filter(filters.last, filters.own_pid_at).install()
    os.execv(command[0], command)
