import io
import re
import shutil
import signal
import subprocess
import urllib.error
import urllib.request
import zipfile
from urllib.parse import unquote, urlsplit

import pytest

from tests.features.site import clubhouse
from tests.git_support import commit, git
from tests.round_support import KEY, WITH_KEY, round_file, sealed
from tests.support import GOLF


def everything_in(folder):
    """Return the text of each file but Python's own, with what the archives hold."""
    texts = {}
    for file in folder.rglob("*"):
        name = file.relative_to(folder).as_posix()
        if file.is_file() and not name.startswith("python/"):
            texts[name] = file.read_bytes().decode("latin-1")
        if file.name == "puzzle.zip":
            archive = zipfile.ZipFile(io.BytesIO(file.read_bytes()))
            for inner in archive.namelist():
                texts[f"{name}/{inner}"] = archive.read(inner).decode("latin-1")
    return texts


def test_no_sealed_source_key_or_stray_file_is_published(site):
    texts = everything_in(site.folder)
    assert "play/reverse/puzzle.zip/cases/reverse/reference.py" in texts
    for name, text in texts.items():
        for secret in "hushhush", KEY, clubhouse.WITHHELD, str(site.repo.root):
            assert secret not in text, name
    assert not [name for name in texts if name.startswith("play/twice/sources")]
    assert re.findall(r'"originals":(\[.*?\])', texts["play/twice/puzzle.zip/contest.json"]) == [
        "[]"
    ]


def test_a_label_or_a_source_stands_only_inside_a_spoiler(site):
    assert clubhouse.LABEL in site.read("play/reverse/index.html")
    for file in site.folder.rglob("*.html"):
        unfolded = re.sub(r"(?s)</summary>.*?</details>", "", file.read_text(encoding="utf-8"))
        for spoiler in clubhouse.LABEL, clubhouse.RECORD, clubhouse.ROUND_ANSWERS["anna"]:
            assert spoiler not in unfolded, file
    for name, text in everything_in(site.folder).items():
        assert clubhouse.LABEL not in name
        assert name.endswith(".html") or clubhouse.LABEL not in text, name


def test_every_link_is_relative_and_leads_to_a_file(site):
    for file in site.folder.rglob("*.html"):
        html = file.read_text(encoding="utf-8")
        for address in re.findall(r' (?:href|src|data-opens)="([^"#][^"]*)"', html):
            parts = urlsplit(address)
            if not parts.scheme:
                assert not address.startswith("/")
                assert (file.parent / unquote(parts.path)).is_file(), (file, address)


def test_the_season_heads_the_board_and_the_puzzles_follow_their_order(site):
    home = site.read("index.html")
    assert re.findall(r"<h2[^>]*>([\w ]+)", home)[:2] == ["The season", "Round spring"]
    assert re.findall(r'<h3><a href="play/(\w+)/', home)[:3] == ["reverse", "bars", "flip"]


def test_the_licences_cover_what_is_bundled(site):
    page = site.read("licences.html")
    for name in "Pyodide", "@codemirror/view", "age-encryption", "@noble/ciphers", "fraunces":
        assert name.lower() in page.lower()
    assert '<pre class="licence"></pre>' not in page


def test_shards_give_the_same_site_without_a_key_or_a_run(repo, site_cache, tmp_path):
    repo.puzzle()
    repo.puzzle("secret")
    files = {"solutions/reverse/anna.py": clubhouse.RECORD, "rounds/r.toml": round_file("secret")}
    commit(repo, files | sealed("bob", clubhouse.RECORD, "secret"))
    done = repo.golf("site", "--unconfined", "-o", tmp_path / "judged", env=site_cache | WITH_KEY)
    assert "Any file server can serve it" in done.stderr
    shard = repo.golf("score", "--unconfined", "--shard", "1/1", "--json", env=WITH_KEY).stdout
    (tmp_path / "shard.json").write_text(shard)
    no_python = ["--python", tmp_path / "no-such-python"]
    repo.golf(
        "site", "-o", tmp_path / "joined", tmp_path / "shard.json", *no_python, env=site_cache
    )
    assert everything_in(tmp_path / "joined") == everything_in(tmp_path / "judged")


def test_without_node_it_says_what_to_install(repo, tmp_path):
    (tmp_path / "git").symlink_to(shutil.which("git"))
    done = repo.golf("site", status=3, env={"PATH": str(tmp_path)})
    assert "install Node.js 20 or newer" in " ".join(done.stderr.split())
    assert not (repo.root / "site").exists()


def test_play_serves_an_ignored_folder_to_this_machine_alone(repo, site_cache):
    repo.puzzle()
    commit(repo)
    command = [*GOLF, "play", "--port", "0"]
    options = {"cwd": repo.root, "env": repo.env | site_cache, "text": True}
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as playing:
        try:
            [url] = re.findall(r"http://127\.0\.0\.1:\d+/", playing.stdout.readline())
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert b'id="editor"' in direct.open(f"{url}play/reverse/").read()
            with pytest.raises(urllib.error.HTTPError, match="403"):
                direct.open(urllib.request.Request(url, headers={"Host": "example.invalid"}))
        finally:
            playing.send_signal(signal.SIGINT)
    assert playing.returncode == 0
    assert git(repo, "status", "--porcelain") == ""
