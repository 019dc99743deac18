"""This folder is the judge's engine in a browser. All of it runs on Pyodide.

    page            `python.ts` starts the workers, carries their messages, and keeps the time
     ├ judge        a worker with the harness in it; `bridge` answers the page, and runs no entry
     └ runners      workers with a bare CPython; `boot` readies it, and each case gets a fresh copy

A page cannot block, and an endless loop ends only with its worker. So the judge never waits for a
runner. It gives up when it needs an outcome that has not come, and starts over when there is news.
`replay` remembers what has come, which makes starting over quick.
"""
