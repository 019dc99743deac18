"""These helpers make folders and archives to import."""

import io
import tarfile
import zipfile


def tree(root):
    return {path: path.is_file() and path.read_bytes() for path in root.rglob("*")}


def bundle(path, members):
    """A folder or an archive, by the path's extension."""
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in members.items():
                archive.writestr(name, data)
    elif path.suffix:
        with tarfile.open(path, f"w:{path.suffix[1:]}") as archive:
            for name, data in members.items():
                info = tarfile.TarInfo(name)
                info.size = len(data)
                archive.addfile(info, io.BytesIO(data))
    else:
        for name, data in members.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(data)
    return path
