import pytest

from scorekit import Scorekit, UsageError, scorer
from scorekit.playground import serve
from scorekit.store import browsing


@scorer
def number(run):
    return float(run.output_text)


def attach(kit, *scorers, name="bot"):
    return kit.agent(lambda text: text, name=name, scorers=scorers)


def walk(client, **filters):
    found, cursor = [], ""
    while cursor is not None:
        page = client.get("/api/scores", params={**filters, "cursor": cursor}).json()
        found, cursor = found + [score["run_id"] for score in page["scores"]], page["next"]
    return found


def test_paging_filters_and_search_miss_nothing(any_kit, open_playground, monkeypatch):
    monkeypatch.setattr(browsing, "SEARCHED", 4)
    monkeypatch.setattr(browsing, "_SEARCH_BATCH", 4)
    attach(any_kit, number)
    client = open_playground(any_kit)
    for n in range(23):
        question = 'Où est\nla "Straße"?' if n in (0, 9) else "Hello"
        run = {"id": n, "input": question, "output": str(n / 25), "created_at": f"2026-01-0{1 + n // 5}T00:00:00Z"}
        assert client.post("/api/runs", json={"target": "bot", **run}).status_code in (201, 202)
    assert any_kit.flush()
    assert sorted(map(int, walk(client, limit=4))) == list(range(23))
    assert client.get("/api/scores?limit=10").json()["total"] == 23
    assert client.get("/api/scores?limit=2&min_value=0.8").json()["total"] == 3
    assert len(walk(client, limit=3, since="2026-01-02", until="2026-01-03")) == 10
    assert walk(client, q='OU\u0300 est la "strasse"', limit=1) == ["9", "0"]
    assert walk(client, q="input") == walk(client, q="%") == walk(client, target="a\0") == []
    assert "Search older scores" in client.get("/scorers/number?q=est").text
    assert [point["count"] for point in client.get("/api/scorers").json()[0]["trend"]] == [5, 5, 5, 5, 3]
    assert client.put("/api/scores/1/mark", json={"agrees": True}).json()["agrees"] is True
    assert client.get("/api/scorers/number").json()["marked_right"] == 1


@pytest.mark.parametrize("query", ["status=fine", "scorrer=x", "since=soon", "limit=0", "cursor=x", "min_value=nan"])
def test_a_bad_filter_is_named(client, query):
    response = client.get(f"/api/scores?{query}")
    assert response.status_code == 422 and query.partition("=")[0] in response.json()["error"]


def test_a_submitted_run_is_redacted_sampled_and_taken_once(db, open_playground):
    with Scorekit(db, redact=lambda text: text.replace("Ann", "[name]")) as kit:
        attach(kit, number.sampled(when=lambda run: run.output != "0"))
        attach(kit, number, name="other")
        client = open_playground(kit)

        def submit(id, output, target="bot"):
            return client.post("/api/runs", json={"target": target, "id": id, "input": "I am Ann", "output": output})

        assert submit("a/1", "1").json()["scorers"] == ["number"]
        assert kit.flush()
        assert submit("a/1", "1").json()["status"] == "duplicate"
        assert submit("a/1", "1", "other").status_code == 409
        assert [submit("b", "0").json()["status"] for _ in range(2)] == ["unsampled"] * 2
        assert kit.flush()
        assert [(each.seen, each.scored) for each in kit.health()] == [(2, 1), (0, 0)]
        (score,) = client.get("/api/runs/a/1").json()["scores"]
        assert (score["input_text"], score["source"]) == ("I am [name]", "live")


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"target": "bott"}, 404, "Did you mean 'bot'"),
        ({"id": "x" * 201}, 422, "200"),
        ({"ouput": "1"}, 422, "ouput"),
        ({"output": None}, 422, "nothing to score"),
        ({"tool_calls": [1]}, 422, "tool call"),
        ({"created_at": "2999-01-01T00:00:00Z"}, 422, "clock"),
        ({"output": "x" * 2_000_001}, 413, "2,000,000 bytes"),
    ],
)
def test_a_bad_run_is_refused(kit, client, fields, status, cause):
    attach(kit, number)
    response = client.post("/api/runs", json={"target": "bot", "output": "1", **fields})
    assert response.status_code == status and cause in response.text
    assert kit.flush() and kit.scores() == []


def test_foreign_hosts_and_origins_are_refused(client):
    for headers in ({"Host": "example.test"}, {"Origin": "http://example.test"}, {"Origin": "http://localhost:1"}):
        assert client.get("/api/scores", headers=headers).status_code == 403
        assert client.post("/retry", headers=headers).status_code == 403
    for host in ("localhost:7410", "127.0.0.1:7410", "[::1]:7410"):
        response = client.get("/scorers", headers={"Host": host, "Origin": f"http://{host}"})
        assert response.is_success and "unsafe" not in response.headers["Content-Security-Policy"]


def test_a_token_is_needed_beyond_loopback(kit, open_playground):
    with pytest.raises(UsageError, match="--token"):
        serve(kit, host="0.0.0.0")
    client = open_playground(kit, token="open-sesame")
    assert client.get("/api/scores").status_code == client.get("/scorers?token=wrong").status_code == 401
    assert client.get("/api/scores", headers={"Authorization": "Bearer open-sesame", "Host": "a.test"}).is_success
    assert client.get("/scorers?token=open-sesame").url == "http://localhost/scorers"
    assert client.get("/api/scores").is_success


def test_a_body_of_no_stated_length_is_limited_too(client):
    chunks = (b" " * 100_000 for _ in range(21))
    response = client.post("/api/runs", content=chunks, headers={"Content-Type": "application/json"})
    assert response.status_code == 413 and "2,000,000 bytes" in response.json()["error"]
