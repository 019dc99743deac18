"""This module confines a command on macOS, through `sandbox-exec` and a Seatbelt profile.

Of the rules for one operation the last that matches decides. A path reaches the profile only as
a parameter, so no character in it can change the rules.
"""

import os
from pathlib import Path

from harness.run.sandbox.readable import Readable

SANDBOX_EXEC = "/usr/bin/sandbox-exec"

_USE = "file-read-data file-map-executable process-exec"

_OPENING = """\
(version 1)
(deny default)

; The default leaves these open.
(deny process-info* file-map-executable file-ioctl file-link nvram* iokit-get-properties)
(deny mach-priv* mach-task-name system-debug)
; F_SETOWN signals another process. The other two change a file through a read-only descriptor.
(deny system-fcntl (fcntl-command 6 80 110))

(allow process-info* (target self))
(allow signal (target self))
(allow file-read-metadata)
; Only facts about the machine are named, since other sysctls tell any process's environment.
(allow sysctl-read
  (sysctl-name-prefix "hw.")
  (sysctl-name-prefix "machdep.cpu.")
  (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.argmax")
  (sysctl-name "kern.hostname")
  (sysctl-name "kern.hv_vmm_present")
  (sysctl-name "kern.maxfilesperproc")
  (sysctl-name "kern.secure_kernel")
  (sysctl-name "kern.usrstack64")
  (sysctl-name "kern.version")
  (sysctl-name "sysctl.proc_cputype")
  (sysctl-name "sysctl.proc_translated"))
; Event loops need a pair of sockets. Binding and connecting stay denied.
(allow system-socket (socket-domain AF_UNIX))
; These are FIONBIO, FIOASYNC, TIOCGETA and TIOCGWINSZ, which `fcntl` and `isatty` use.
(allow file-ioctl (ioctl-command 2147772030 2147772029 1078490131 1074295912))
"""

_CLOSING = r"""
; The loader opens the root folder, and a runtime's libraries may lie anywhere.
(allow file-read-data (literal "/"))
(allow file-read-data file-map-executable (regex #"\.dylib$"))
; From macOS 13 the system's own libraries are here, under either name.
(allow file-read-data file-map-executable
  (subpath "/System/Cryptexes/OS") (subpath "/System/Volumes/Preboot/Cryptexes/OS"))
(allow file-read-data file-write-data (literal "/dev/null") (subpath "/dev/fd"))

; As on Linux, an entry changes no modes, times or flags. Nor may it put a link in its folder's
; place, which would lead the harness to clean up somewhere else.
(allow file-read-data file-write-create file-write-data file-write-unlink
  (subpath (param "FOLDER")))
(deny file-write-create file-write-unlink (literal (param "FOLDER")))
"""


def wrapper(sandbox_exec: str, readable: Readable, folder: Path) -> list[bytes]:
    """Return the words that confine the command after them to these files and this folder."""
    words = [sandbox_exec, "-D", f"FOLDER={os.path.realpath(folder)}"]
    rules = []
    # A path sorts after those that hold it, so the innermost rule decides.
    for number, path in enumerate(sorted(readable.matches | readable.hidden)):
        action = "allow"
        if path in readable.hidden:
            action = "deny"
        words += ["-D", f"PATH_{number}={path}"]
        rules.append(f'({action} {_USE} (subpath (param "PATH_{number}")))')
    words += ["-p", "\n".join([_OPENING, *rules, _CLOSING]), "--"]
    return [os.fsencode(word) for word in words]
