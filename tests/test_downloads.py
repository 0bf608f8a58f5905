"""Downloads, from a server on loopback that plays the model hub."""

import hashlib
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest

from voxcue.downloads import DownloadFailed, HubFile
from voxcue.errors import VoxcueError
from voxcue.representations.speaker_model import DEFAULT, OWN_COPY, fetch_model, model_path

BODY = bytes(range(256)) * 5000
PINNED = HubFile.named("hf://owner/models@abc/a.onnx", hashlib.sha256(BODY).hexdigest())
UNPINNED = HubFile.named("hf://owner/models/onnx/a.onnx")


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append(self.path)
        self.server.awake.wait()
        self.send_response(self.server.status)
        for name, value in self.server.stated.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.body)

    def log_message(self, *words):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, server.awake, server.status, server.body = [], Event(), 200, BODY
        server.stated = {"Content-Length": len(BODY)}
        server.awake.set()
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("VOXCUE_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "*")
        for name in ("HF_HUB_OFFLINE", OWN_COPY):
            monkeypatch.delenv(name, raising=False)
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.awake.set()
        server.shutdown()


@pytest.mark.parametrize("file", [PINNED, UNPINNED])
def test_jobs_at_once_download_once(hub, file):
    with ThreadPoolExecutor(4) as jobs:
        list(jobs.map(HubFile.fetch, [file] * 8))
    assert file.path.read_bytes() == BODY
    assert hub.asked == [f"/owner/models/resolve/{file.revision}/{file.name}"]


@pytest.mark.parametrize(
    ("file", "fault", "reason"),
    [
        (PINNED, {"body": BODY[:1000]}, "broke off after 1000 bytes"),
        (UNPINNED, {"body": BODY[:-1]}, "broke off"),
        (PINNED, {"body": BODY[:1000], "stated": {}}, "checksum"),
        (UNPINNED, {"body": BODY[:1000], "stated": {}}, "how long it is"),
        (UNPINNED, {"body": b"5\r\nab", "stated": {"Transfer-Encoding": "chunked"}}, "Incomplete"),
        (PINNED, {"body": BODY[::-1]}, "checksum"),
        (UNPINNED, {"stated": {"Content-Type": "text/html"}}, "a web page"),
        (PINNED, {"status": 404, "body": b""}, "404"),
    ],
)
def test_a_bad_download_leaves_nothing_and_the_next_is_whole(hub, monkeypatch, file, fault, reason):
    with monkeypatch.context() as faulty, pytest.raises(DownloadFailed, match=reason):
        for name, value in fault.items():
            faulty.setattr(hub, name, value)
        file.fetch()
    assert [path.suffix for path in file.path.parent.iterdir()] == [".lock"]
    file.fetch()
    assert file.path.read_bytes() == BODY


def test_a_server_that_does_not_answer_is_given_up(hub, monkeypatch):
    monkeypatch.setattr("voxcue.downloads.SECONDS_TO_ANSWER", 0.05)
    hub.awake.clear()
    with pytest.raises(DownloadFailed, match="no answer"):
        PINNED.fetch()


def test_offline_asks_nothing_but_uses_the_cache(hub, monkeypatch):
    UNPINNED.fetch()
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    UNPINNED.fetch()
    with pytest.raises(DownloadFailed, match="HF_HUB_OFFLINE"):
        PINNED.fetch()
    assert len(hub.asked) == 1


@pytest.mark.parametrize("name", ["a.onnx", "a/b", "a/b/../../c", "a/b@../c", "a/b//etc/c"])
def test_an_address_cannot_lead_out_of_the_cache(name):
    with pytest.raises(VoxcueError, match="OWNER/REPOSITORY/FILE"):
        HubFile.named(f"hf://{name}")


def test_the_default_model_is_pinned_and_its_absence_is_said_once(hub, caplog):
    assert not fetch_model(DEFAULT) and not fetch_model(DEFAULT)
    assert "/resolve/0743f301363dec56491a490f6d6cbc9d67f9a3bf/3dspeaker" in hub.asked[0]
    (line,) = [record.message for record in caplog.records if record.levelname == "WARNING"]
    assert "checksum" in line and OWN_COPY in line
    assert len(hub.asked) == 1


def test_a_copy_of_ones_own_saves_the_download(hub, tmp_path, monkeypatch):
    monkeypatch.setenv(OWN_COPY, str(tmp_path / "a.onnx"))
    with pytest.raises(VoxcueError, match=rf"{OWN_COPY} is .*a\.onnx, which is no file"):
        fetch_model(DEFAULT)
    (tmp_path / "a.onnx").touch()
    assert fetch_model(DEFAULT) and model_path(DEFAULT) == tmp_path / "a.onnx"
    assert not hub.asked


def test_whisper_is_pinned_and_a_broken_download_is_a_message(hub, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    weights = pytest.importorskip("voxcue.streams.pretrained.weights")
    revision = weights.REVISIONS["openai/whisper-base"]
    # The library reads HF_ENDPOINT only when it is first imported.
    template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", hub.url)
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    hub.stated |= {"ETag": "abc", "X-Repo-Commit": revision}
    hub.body = b""
    with pytest.raises(VoxcueError, match=r"cannot get config\.json.*try again"):
        weights.model_file("openai/whisper-base", "config.json")
    hub.body = BODY
    assert weights.model_file("openai/whisper-base", "config.json").read_bytes() == BODY
    assert f"/openai/whisper-base/resolve/{revision}/config.json" in hub.asked
