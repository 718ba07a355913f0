import pytest
from fastapi.testclient import TestClient

from scorekit.core.errors import UsageError
from scorekit.playground import create_app, serve
from scorekit.playground.guard import MAX_REQUEST_BYTES
from tests.support.live import brief, scores_of

RUN = {"target": "echo", "input": "Hi", "output": "Hello"}


@pytest.fixture(autouse=True)
def _an_agent(kit):
    kit.agent(lambda question: question, name="echo", scorers=[brief])


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:7410", "127.0.0.1:80", "[::1]:7410"])
def test_loopback_is_served_under_its_own_names(client, host):
    assert client.get("/scorers", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


@pytest.mark.parametrize("host", ["other.example", "localhost.other.example", "127.0.0.1.other.example:7410", ""])
def test_a_foreign_host_is_refused(client, host):
    assert client.get("/api/scores", headers={"Host": host}).status_code == 403


@pytest.mark.parametrize("origin", ["https://other.example", "http://localhost:9", "null"])
def test_a_foreign_origin_changes_nothing(kit, client, origin):
    assert client.post("/api/runs", json=RUN, headers={"Origin": origin}).status_code == 403
    assert scores_of(kit) == []


def test_another_address_needs_a_token(kit):
    with pytest.raises(UsageError, match="--token"):
        serve(kit, host="0.0.0.0")
    mounted_elsewhere = TestClient(create_app(kit), base_url="http://server.example")
    assert mounted_elsewhere.get("/api/scores", headers={"Host": "localhost"}).status_code == 403


def test_a_token_is_needed_of_every_request(kit, open_playground):
    client = open_playground(kit, token="open sesame")
    for path in ("/scorers", "/api/scores", "/openapi.json", "/static/page.js", "/scorers?token=wrong"):
        assert client.get(path).status_code == 401
    assert client.get("/api/scores", headers={"Authorization": "Bearer wrong"}).status_code == 401
    with_token = {"Authorization": "Bearer open sesame", "Host": "server.example"}
    assert client.post("/api/runs", json=RUN, headers=with_token).status_code == 201


def test_a_token_in_a_link_becomes_a_cookie(kit, open_playground):
    client = open_playground(kit, token="sesame")
    assert client.get("/scorers?token=sesame&source=live").url == "http://localhost/scorers?source=live"
    assert client.get("/api/scores").status_code == 200
    assert "sesame" not in str(client.cookies)


@pytest.mark.parametrize("path", ["/scorers", "/nowhere", "/api/scores"])
def test_every_reply_has_a_strict_policy(client, path):
    policy = client.get(path).headers["Content-Security-Policy"]
    assert "default-src 'none'; script-src 'self';" in policy
    assert "unsafe" not in policy


@pytest.mark.parametrize("is_chunked", [False, True])
def test_a_large_request_is_refused(kit, client, is_chunked):
    body = b'{"target": "echo", "output": "%s"}' % (b"a" * MAX_REQUEST_BYTES)
    content = iter([body]) if is_chunked else body
    response = client.post("/api/runs", content=content, headers={"Content-Type": "application/json"})
    assert response.status_code == 413
    assert f"{MAX_REQUEST_BYTES:,} bytes" in response.json()["error"]
    assert scores_of(kit) == []
