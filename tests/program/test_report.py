"""The report and the live page, in headless Chromium and over plain HTTP."""

import http.client
import re
import socket
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest
from browser import open_browser
from program import read_folder, read_table, runnel
from server import PATIENCE, Server

SVG = "{http://www.w3.org/2000/svg}"
FIGURES = [
    "overview",
    "heat-map",
    "curves",
    "genes",
    "pairs",
    "timescales",
    "network",
    "convergence",
    "roc",
]
ODD = ["<script>alert(1)</script>", "\"'><img src=x onerror=alert(2)>", "=1+1&amp"]


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def chromium(downloads):
    with open_browser(downloads) as browser:
        yield browser


@pytest.fixture
def browser(chromium):
    chromium.complaints()
    yield chromium
    assert chromium.complaints() == []
    chromium.get("about:blank")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    return folder, runnel("demo", "--out", folder).stderr


def save(browser, downloads, figure, kind):
    before = set(downloads.glob(f"*.{kind}"))
    figure.find_element("css selector", f"[data-save={kind}]").click()
    saved = browser.until(lambda: set(downloads.glob(f"*.{kind}")) - before).pop()
    return browser.until(saved.read_bytes)


def test_the_terminal_and_the_page_name_the_best_edge(demo):
    folder, said = demo
    best = max(read_table(folder / "edges.tsv"), key=lambda row: float(row["probability"]))
    verb = "activates" if float(best["sign"]) > 0 else "represses"
    assert f"{best['regulator']} {verb} {best['target']}" in said
    page = (folder / "report.html").read_text()
    assert f"<b>{best['regulator']}</b> {verb} <b>{best['target']}</b>" in page


def test_a_pair_that_was_not_scored_is_never_the_finding(tmp_path):
    runnel("simulate", "lags", "--out", tmp_path)
    pairs = read_table(tmp_path / "truth_pairs.tsv")
    decoy = next(row for row in pairs if row["label"] == "0")
    asked = tmp_path / "asked.tsv"
    asked.write_text(f"regulator\ttarget\nTF1\tabsent\n{decoy['regulator']}\t{decoy['target']}\n")
    series = sorted(tmp_path.glob("series*.tsv"))
    said = runnel("lags", *series, "--pairs", asked, "--out", tmp_path / "out").stderr
    assert read_table(tmp_path / "out/pairs.tsv")[0]["target"] == "absent"
    assert f"{decoy['target']} (probability" in said


@pytest.mark.slow
def test_the_report_has_its_plots_and_loads_nothing(browser, demo):
    browser.get((demo[0] / "report.html").as_uri())
    drawn = [
        figure.get_attribute("data-name")
        for figure in browser.all(":not([hidden]) > figure")
        if figure.find_element("css selector", "svg").size["height"] > 80
    ]
    for name in FIGURES:
        assert any(each.startswith(name) for each in drawn), name
    assert browser.all("main > section")[0].get_attribute("id") == "findings"
    assert "Comparison" in browser.texts("#findings dt")
    assert "time (min)" in browser.texts("svg text")
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []

    browser.one("select").send_keys("series7")
    titles = browser.texts(".choice h3")
    assert len(titles) == 3 and all(title.endswith("series7") for title in titles)


@pytest.mark.slow
def test_a_table_is_searched_and_sorted(browser, demo):
    rows = read_table(demo[0] / "processes.tsv")
    wanted = [row for row in rows if row["series"] == "series3"]
    browser.get((demo[0] / "report.html").as_uri())
    table = ".list[data-name=processes]"
    assert len(browser.texts(f"{table} tbody tr")) == 10
    browser.one(f"{table} .more").click()
    assert len(browser.texts(f"{table} tbody tr")) == len(rows)

    browser.one(f"{table} input").send_keys("SERIES3")
    head = browser.all(f"{table} th")[browser.texts(f"{table} th").index("peak")]
    for falling in (False, True):
        head.click()
        wanted.sort(key=lambda row: float(row["peak"]), reverse=falling)
        assert browser.texts(f"{table} td:nth-child(2)") == [row["process"] for row in wanted]


def quoted(text):
    return '"' + text.replace('"', '""') + '"'


@pytest.mark.slow
def test_odd_names_stay_text_in_the_page_and_in_saved_figures(
    browser, downloads, small_study, tmp_path
):
    def renamed(text, quote):
        return re.sub(r"\b(G|TF)(\d+)\b", lambda m: quote(m[0] + ODD[int(m[2]) % 3]), text)

    files = [tmp_path / "\"<script>'.tsv", tmp_path / "=<i>.tsv"]
    for source, file in zip(
        [*small_study.files, small_study.known], [*files, tmp_path / "known"], strict=True
    ):
        file.write_text(renamed(source.read_text(), quoted))
    sets = renamed((small_study.folder / "sets.gmt").read_text(), str).splitlines()
    sets = [name + line[line.index("\t") :] for name, line in zip(ODD, sets, strict=True)]
    (tmp_path / "sets.gmt").write_text("\n".join(sets))
    inputs = [*files, "--sets", tmp_path / "sets.gmt", "--known", tmp_path / "known"]
    runnel("analyze", *inputs, "--out", tmp_path / "out")

    browser.get((tmp_path / "out" / "report.html").as_uri())
    assert len(browser.all("script")) == 1 and browser.all("img") == []
    assert set(browser.texts("option")) == {"\"<script>'", "=<i>"}
    assert set(browser.texts(".list[data-name=processes] td:nth-child(2)")) == set(ODD)
    assert all(t.endswith(tuple(ODD)) for t in browser.texts("[data-name=pairs] td:nth-child(2)"))

    for figure in browser.all(":not([hidden]) > figure"):
        svg = ElementTree.fromstring(save(browser, downloads, figure, "svg"))
        shapes = {"svg", "g", "text", "title", "rect", "path", "polygon", "circle"}
        assert {element.tag.removeprefix(SVG) for element in svg.iter()} <= shapes
        if figure.get_attribute("data-name").startswith("heat-map"):
            assert set(ODD) <= {text.text for text in svg.iter(f"{SVG}text")}
            picture = save(browser, downloads, figure, "png")
            assert int.from_bytes(picture[16:20], "big") >= 3 * int(float(svg.get("width")))


def serve_page(small_study, tmp_path, *more):
    folders = ["--state", tmp_path / "state", "--out", tmp_path / "out"]
    return Server(*small_study.sets, *folders, "--http", 0, *more)


def address_of(server):
    return re.search(r"http://\S+", server.log.read_text())[0]


def fetch(server, target, method="GET", **headers):
    connection = http.client.HTTPConnection(urlsplit(address_of(server)).netloc, timeout=PATIENCE)
    connection.request(method, target, headers=headers)
    return connection.getresponse()


def test_the_live_page_needs_the_token_and_its_own_host_and_only_reads(small_study, tmp_path):
    with serve_page(small_study, tmp_path) as server:
        address = urlsplit(address_of(server))
        events, token = f"/events?{address.query}", address.query.removeprefix("token=")
        assert address.hostname == "127.0.0.1"
        for path in ("/", "/events"):
            for query in ("", "?token=", f"?token={token[:-1]}", f"?token={token[:-1]}x"):
                assert fetch(server, path + query).status == 403
        for host in ("example.org", "localhost.example.org", "127.0.0.1:80@example.org"):
            assert fetch(server, events, Host=host).status == 403
        assert fetch(server, events, Host="localhost:8080").status == 200
        assert fetch(server, events, "POST").status == 405
        assert fetch(server, f"/run.json?{address.query}").status == 404

        listening = fetch(server, events)
        server.connect().ask(*small_study.samples)
        server.stop()
        assert (
            f"samples={len(small_study.samples)}&flagged=0&refused=0&last=1"
            in listening.read().decode()
        )
    assert not any(token.encode() in file for file in read_folder(tmp_path / "out").values())


def test_a_refused_file_leaves_the_live_page_once_it_is_mended(small_study, tmp_path):
    (tmp_path / "in").mkdir()

    def arrive(name, text):
        (tmp_path / "new").write_text(text)
        (tmp_path / "new").rename(tmp_path / "in" / name)

    def refused(events, count):
        """The files of the next event that counts so many."""
        while f"&refused={count}&" not in (line := events.readline().decode()):
            assert line
        return re.findall(r"file=\S*?(\w+)%2Etsv&", b"".join(iter(events.readline, b"\n")).decode())

    with serve_page(small_study, tmp_path, "--watch", tmp_path / "in") as server:
        events = fetch(server, f"/events?{urlsplit(address_of(server)).query}")
        for name in ("first.tsv", "second.tsv"):
            arrive(name, "gene\t0\t5\nG001\t1\t2\nG002\t1\tbroken\n")
        assert len(refused(events, 2)) == 2
        arrive("first.tsv", small_study.files[0].read_text())
        assert [name.endswith("second") for name in refused(events, 1)] == [True]


def test_a_port_in_use_is_named(small_study, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = runnel(
            "serve", *small_study.sets, "--state", "s", "--http", port, cwd=tmp_path, status=1
        )
    assert f"port {port}: Address already in use" in done.stderr


@pytest.mark.slow
def test_the_live_page_follows_the_samples_and_keeps_the_readers_place(
    browser, small_study, tmp_path
):
    (tmp_path / "in").mkdir()
    *early, late = small_study.samples
    with serve_page(small_study, tmp_path, "--watch", tmp_path / "in") as server:
        client = server.connect()
        browser.get(address_of(server))
        browser.until(lambda: browser.texts("#status") == ["live"])
        client.send(*early)
        browser.until(lambda: f"{len(early)} samples" in "".join(browser.texts("#findings dd")))
        browser.until(lambda: len(browser.texts("option")) == 2 and browser.texts(".choice svg"))

        assert browser.all(".provisional")
        other = browser.execute_script("""
            const select = document.querySelector("select");
            select.selectedIndex = 1 - select.selectedIndex;
            select.dispatchEvent(new Event("change", {bubbles: true}));
            document.querySelector(".choice:not([hidden]) figure").scrollIntoView();
            return select.value""")
        place = "return document.querySelector('.choice:not([hidden])').getBoundingClientRect().top"
        before = browser.execute_script(place)
        client.send({**late, "id": ODD[0]})
        (tmp_path / "in" / "<b>_5min.tsv").write_text("gene\tvalue\nG001\tbroken\n")
        browser.until(lambda: ODD[0] in browser.texts("#samples li")[0])
        browser.until(lambda: "<b>_5min.tsv" in "".join(browser.texts("#refused li")))
        browser.until(lambda: f"{len(early) + 1} samples" in "".join(browser.texts("#findings dd")))
        assert browser.texts(".choice h3")[0].endswith(other)
        assert browser.execute_script(place) == pytest.approx(before, abs=2)

        genes = late["genes"]
        wild = [10.0 * (-1) ** g for g in range(len(genes))]
        client.send({**late, "id": "failed array", "time": late["time"] + 5, "values": wild})
        browser.until(lambda: "failed array" in "".join(browser.texts("#flagged li")))
        browser.get("about:blank")
