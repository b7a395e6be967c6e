import base64
import socket
import ssl
import subprocess
from urllib.error import HTTPError

import pytest

from tests.support.components import require
from tests.support.outputs import served
from tests.support.processes import eventually, http_get
from tests.support.prometheus import prometheus
from trtexporter.outputs.http.listener import MAX_CONNECTIONS
from trtexporter.records.errors import SetupError

GUARDED = ("/metrics", "/", "/api/builds", "/static/main.js")


def basic(credentials):
    return "Basic " + base64.b64encode(credentials.encode()).decode()


def status_of(url, authorization=None):
    try:
        http_get(url, {"Authorization": authorization} if authorization else None)
    except HTTPError as error:
        with error:
            return error.code
    return 200


def saved(folder, content, name="secret"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return str(folder / name)


def certificate(folder):
    """Settings that use it, and a client's context that trusts it alone."""
    cert, key = str(folder / "tls.crt"), str(folder / "tls.key")
    command = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [require("openssl"), *command.split(), "-out", cert, "-keyout", key], check=True, capture_output=True
    )
    return {"tls_cert": cert, "tls_key": key}, ssl.create_default_context(cafile=cert)


def test_every_route_but_the_probes_needs_credentials(tmp_path):
    users, tokens = saved(tmp_path, "ann:pä:ss\nbob:two\n", "users"), saved(tmp_path, "t0ken\n", "tokens")
    with served(basic_auth_file=users, bearer_token_file=tokens) as site:
        assert [status_of(site.url + probe) for probe in ("/healthz", "/readyz")] == [200, 200]
        for path in GUARDED:
            for right in (basic("ann:pä:ss"), basic("bob:two"), "Bearer t0ken", "bearer t0ken"):
                assert status_of(site.url + path, right) == 200
            for wrong in (
                None,
                basic("ann:two"),
                "Bearer t0ke",
                "Bearer",
                "Basic t0ken",
                "Bearer é",
                "t0ken",
            ):
                assert status_of(site.url + path, wrong) == 401


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["", "\n", "\r\n", " \r\n\r\n"])
def test_secrets_as_people_save_them(tmp_path, encoding, ending):
    users = saved(tmp_path, f"ann:päss{ending}".encode(encoding), "users")
    tokens = saved(tmp_path, f"t0ken{ending}".encode(encoding), "tokens")
    with served(basic_auth_file=users, bearer_token_file=tokens) as site:
        assert status_of(site.url, basic("ann:päss")) == status_of(site.url, "Bearer t0ken") == 200


@pytest.mark.parametrize(
    ("setting", "content", "cause"),
    [
        ("basic_auth_file", "\n", "is empty"),
        ("basic_auth_file", "ann:one\nhunter2\n", "line 2 is not USER:PASSWORD"),
        ("basic_auth_file", "ann:$2y$10$hunter2", "holds a hash"),
        ("basic_auth_file", b"ann:hunter2\xe4", "not UTF-8"),
        ("bearer_token_file", "Bearer hunter2", "write the token alone"),
        ("bearer_token_file", "hunter2".encode("utf-16-le"), "NUL bytes"),
        pytest.param("bearer_token_file", "hunter2" * 10_000, "larger than 64 KiB", id="huge"),
        ("tls_cert", "hunter2", "no certificate"),
        ("tls_key", "hunter2", "needs --tls-cert"),
    ],
)
def test_a_bad_secret_is_explained_but_not_quoted(tmp_path, setting, content, cause):
    with pytest.raises(SetupError, match=cause) as refusal, served(**{setting: saved(tmp_path, content)}):
        pass
    assert "hunter2" not in str(refusal.value).replace(str(tmp_path), "")


def test_a_missing_secret_never_leaves_the_routes_open(tmp_path):
    with served(bearer_token_file=str(tmp_path / "absent"), tolerant=True) as site:
        assert site.url is None


def test_a_rotated_token_is_taken_up_and_a_broken_one_is_not(tmp_path):
    with served(bearer_token_file=saved(tmp_path, "old")) as site:
        saved(tmp_path, "newer")
        assert (status_of(site.url, "Bearer old"), status_of(site.url, "Bearer newer")) == (401, 200)
        saved(tmp_path, "")
        assert (status_of(site.url, "Bearer "), status_of(site.url, "Bearer newer")) == (401, 200)


def test_a_renewed_certificate_is_taken_up(tmp_path):
    settings, trusting_first = certificate(tmp_path)
    with served(**settings) as site:
        assert http_get(f"{site.url}/healthz", context=trusting_first) == "ok\n"
        _, trusting_second = certificate(tmp_path)
        assert http_get(f"{site.url}/healthz", context=trusting_second) == "ok\n"


def test_clients_that_never_shake_hands_starve_nobody(tmp_path):
    settings, context = certificate(tmp_path)
    with served(**settings) as site:
        silent = [socket.create_connection(("127.0.0.1", site.port), 8) for _ in range(MAX_CONNECTIONS)]
        assert http_get(f"{site.url}/healthz", context=context) == "ok\n"
        assert silent[0].recv(1) == b""
        for client in silent:
            client.close()


def test_prometheus_scrapes_over_tls_with_a_password(tmp_path):
    settings, _ = certificate(tmp_path)
    with served(basic_auth_file=saved(tmp_path, "prom:päss\n"), **settings) as site:
        job = {
            "job_name": "secured",
            "scheme": "https",
            "tls_config": {"ca_file": settings["tls_cert"]},
            "basic_auth": {"username": "prom", "password": "päss"},
            "static_configs": [{"targets": [f"127.0.0.1:{site.port}"]}],
        }
        with prometheus(tmp_path, scrape_configs=[job]) as server:
            assert eventually(lambda: server.query("trtexporter_build_info"))[0][1] == 1
