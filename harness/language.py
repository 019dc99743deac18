"""A language is a row of data. `golf.toml` can add a row, or change one."""

from typing import Annotated

from msgspec import Meta, Struct, field

PYTHON = "python"


class Language(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """This is one row. `docs/languages.md` lists the `{places}` that its texts may hold."""

    name: str
    title: str
    runtime: str = ""
    """The version is that of this runtime, if it has another name than the language."""
    extension: Annotated[str, Meta(pattern=r"^\.[a-z0-9_+-]+$")]
    command: Annotated[tuple[str, ...], Meta(min_length=1)]
    """This runs a program. Its first word is looked up on PATH."""
    driver: tuple[str, ...] = ()
    """These arguments run a function instead, as `harness.run.calls` describes."""
    version: tuple[str, ...] = ("--version",)
    """These arguments make the runtime print its version."""
    oldest: int = 0
    """The runtime must have at least this major version."""
    locate: tuple[str, ...] = ()
    """These arguments make it print its own path, for when PATH holds only a wrapper."""
    reads: tuple[str, ...] = ()
    """It must be allowed to read what these glob patterns match, besides shared libraries."""
    environment: dict[str, str] = field(default_factory=dict)
    self_test: str = ""
    """This program prints its one line of input. Without one, an empty program must run."""
    driver_self_test: str = ""
    """This function returns its argument."""
    own_mib: Annotated[int, Meta(ge=0, le=1 << 16)] = 0
    own_seconds: Annotated[float, Meta(ge=0, le=3600)] = 0
    """The runtime takes this much for itself, which is added to a puzzle's limits."""
    out_of_memory: tuple[str, ...] = ()
    """By any of these words it says on standard error that it was refused memory."""
    install: str = ""
    """Someone who lacks it is told this."""
    with_arguments: tuple[str, ...] = ()
    """These arguments run a program whose own cannot just follow the command.

    The last one is repeated for each of the program's, and holds it as `{argument}`.
    """
    buffers_output: bool = True
    """It holds output back unless that goes to a terminal, so an endless entry is given one."""

    @property
    def fixed_environment(self) -> dict[str, str]:
        """Return the variables that name no `{place}`, which even asking for a version needs."""
        return {name: value for name, value in self.environment.items() if "{" not in value}


_PYTHON = Language(
    name=PYTHON,
    title="Python",
    extension=".py",
    command=("python", "{entry}"),
    reads=("/etc/mime.types",),  # `mimetypes` crashes if it can see this file but not read it.
)

_HEAP = "--max-old-space-size={memory_mib}"  # V8 then collects garbage in time.
_BLOCKING = "--require={helpers}/blocking.js"
_JAVASCRIPT = Language(
    name="javascript",
    title="JavaScript",
    runtime="Node.js",
    extension=".js",
    command=("node", _HEAP, _BLOCKING, "{entry}"),
    driver=(_HEAP, _BLOCKING, "{helpers}/driver.js", "{entry}"),
    oldest=20,
    locate=("-p", "process.execPath"),
    reads=(
        "{helpers}/../package.json",  # `scratch_folder` puts it there.
        # Debian keeps some of Node's built-in modules in files.
        "/usr/share/nodejs/acorn*",
        "/usr/share/nodejs/cjs-module-lexer",
        "/usr/share/nodejs/minimatch",
        "/usr/share/nodejs/undici",
    ),
    environment={"OPENSSL_CONF": "/dev/null"},
    self_test='process.stdout.write(require("fs").readFileSync(0, "utf8"))',
    driver_self_test="text => text",
    own_mib=96,
    buffers_output=False,
    out_of_memory=("heap out of memory", "Array buffer allocation failed"),
    install="install Node.js 20 or later, so that `node` is on PATH",
)

_POWERSHELL = Language(
    name="powershell",
    title="PowerShell",
    extension=".ps1",
    command=("pwsh", "-NoLogo", "-File", "{entry}"),
    with_arguments=(
        *("-NoLogo", "-File", "{helpers}/powershell/arguments.ps1"),
        *("{entry}", "={argument}"),
    ),
    oldest=7,
    locate=("-NoProfile", "-Command", "[Environment]::ProcessPath"),
    reads=(
        "{home}",
        "{prefix}/lib/dotnet",
        "/proc/self",
        "/proc/meminfo",
        "/usr/share/icu",
        "/etc/passwd",  # It will not start without looking up its user's name.
    ),
    environment={
        "XDG_CONFIG_HOME": "{helpers}",  # Its profile there keeps Read-Host from echoing.
        "NO_COLOR": "1",
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
        "POWERSHELL_DIAGNOSTICS_OPTOUT": "1",
        "DOTNET_EnableDiagnostics": "0",
        "DOTNET_EnableWriteXorExecute": "0",  # That needs a memfd, and slows the start.
        "DOTNET_TieredPGO": "0",
        "DOTNET_gcConcurrent": "0",
        "DOTNET_GCHeapHardLimit": "{memory_hex}",
    },
    self_test="Write-Output (Read-Host)",
    own_mib=192,
    own_seconds=2,
    buffers_output=False,
    out_of_memory=("OutOfMemoryException", "Out of memory", "Insufficient memory"),
    install="install PowerShell 7, so that `pwsh` is on PATH",
)

BUILT_IN = {language.name: language for language in (_PYTHON, _JAVASCRIPT, _POWERSHELL)}
