"""This folder runs code: an order goes in, and facts come out. It knows no expected output.

`engine` is all that the judge asks for, in the plain data of `facts`. A browser can import those
two, with `runtime`, `calls`, `tidying` and the drivers in `inside`. The rest is the command's own
engine, `processes`: a `pool` of `worker`s, each of which runs one `process` at a time.

    harness               a thread for each worker; it feeds, reads and measures the entry
    └─ launcher           one for each worker; no privileges, and the first seccomp filter
       ├─ entry           plain engine: Landlock, limits, the last filter, then `exec`
       └─ zygote          fast engine: a real `python entry.py`, paused before it reads the
          │               file; one for each interpreter and hash seed
          └─ template     has done an entry's leading imports, then entered Landlock and limits
             └─ entry     the last filter, then CPython reads the source and carries on

The launcher, zygotes and templates are *servers*. Each takes requests from the harness on a
socket, forks, and reports how its child ended. When the socket closes it ends, child first.

A server passes an entry's streams, arguments and source on as descriptors, and never reads them.
So only a process with the whole filter compiles an entry, and no run inherits another's data.

macOS has only the plain engine, where `sandbox-exec` takes the place of Landlock and the filters.
"""
