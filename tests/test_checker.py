"""Errors, vocabulary and syntax: the embedded checker, and LanguageTool's protocol against a local stand-in."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.evaluation import QUICK, need_parser

import swim
from swim.text.analysis import Analyser

CATEGORIES = {"has": "GRAMMAR", "then": "CONFUSED_WORDS", "teh": "TYPOS", "paris": "CASING", "very": "STYLE"}


@pytest.fixture(scope="module")
def analyser():
    need_parser()
    return Analyser()


def marked(analyser, text):
    return [(text[found.start : found.end], found.kind) for found in analyser.analyse([text])[0].mistakes]


@pytest.mark.parametrize(
    ("text", "wrong", "right", "kind"),
    [
        ("The dogs {} barking.", "is", "are", "grammar"),
        ("She {} to school every day.", "go", "goes", "grammar"),
        ("He did not {} the bus.", "saw", "see", "grammar"),
        ("I ate {} apple.", "a", "an", "grammar"),
        ("Cats are better {} dogs.", "then", "than", "grammar"),
        ("They talk to {} friends.", "there", "their", "grammar"),
        ("I stayed {} it rained.", "becuase", "because", "spelling"),
        ("We {} know.", "dont", "don't", "spelling"),
        ("Then {} left.", "i", "I", "casing"),
        ("It rained. {} left.", "we", "We", "casing"),
    ],
)
def test_an_error_is_found_and_its_correction_passes(analyser, text, wrong, right, kind):
    assert marked(analyser, text.format(wrong)) == [(wrong, kind)]
    assert marked(analyser, text.format(right)) == []


def test_marks_are_no_errors_and_places_are_those_of_the_original(analyser):
    text = "Dear @CAPS1,\n\n  @PERSON12 has a @ORGANIZATION2 and ??? 😀 a freind (illegible) in @LOCATION1."
    assert marked(analyser, text) == [("freind", "spelling")]
    assert analyser.analyse([text])[0].measures["spelling"] == 100 / 7


def test_subordination_adds_clauses_and_depth(analyser):
    texts = ["Dogs bark. Cats sleep.", "I think that he left because the dog that we saw was barking.", "@CAPS1 12"]
    simple, complex_, wordless = (found.measures for found in analyser.analyse(texts))
    assert (simple["clauses"], simple["depth"], simple["mattr"], complex_["clauses"]) == (1, 1, 1, 4)
    assert complex_["depth"] > 3 and wordless == {}


pieces = st.sampled_from(["@CAPS1", "???", " ", "\n", "he go", "teh", "i", "’", ".", "😀", "İ", "a apple", "\x00"])


@given(st.lists(pieces, max_size=12).map("".join))
def test_mistakes_lie_in_the_text_in_order_and_apart(analyser, text):
    ends = [end for found in analyser.analyse([text])[0].mistakes for end in (found.start, found.end)]
    assert [0, *ends, len(text)] == sorted([0, *ends, len(text)])


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.server.asked.append((self.path, form["language"][0], text := form["text"][0]))
        matches = [
            {
                "offset": len(text[: text.index(word)].encode("utf-16-le")) // 2,
                "length": len(word),
                "rule": {"id": word.upper(), "category": {"id": category}},
            }
            for word, category in CATEGORIES.items()
            if word in text
        ]
        status, body = self.server.replies.pop(0) if self.server.replies else (200, {"matches": matches})
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as made:
        made.asked, made.replies, made.url = [], [], f"http://127.0.0.1:{made.server_port}"
        threading.Thread(target=made.serve_forever, args=(0.01,), daemon=True).start()
        yield made
        made.shutdown()


def test_languagetools_categories_and_offsets(server):
    text = "😀 @PERSON1 and we has more then  teh very best of paris."
    found = marked(Analyser(f"{server.url}/v2/check"), text)
    assert found == [("has", "grammar"), ("then", "grammar"), ("teh", "spelling"), ("paris", "casing")]
    assert server.asked[-1][:2] == ("/v2/check", "en-US") and "@" not in server.asked[-1][2]


def test_an_evaluation_takes_its_errors_from_the_server_named(server, bench, tmp_path):
    essays = [swim.Essay("1", "asap-3", "We has a freind.")]
    results = swim.evaluate(essays, out=tmp_path, languagetool=server.url, encoder=bench.encoder, **QUICK)
    measures = results.runs[0].realism.cohorts["all"].measures
    assert (measures["grammar"].run.value, measures["spelling"].run.value) == (25, 0)
    assert "found by\n  LanguageTool" in (tmp_path / "report.html").read_text()


PARTIAL = 200, {"matches": [], "warnings": {"incompleteResults": True}}


def test_a_partial_check_is_asked_again(server):
    analyser = Analyser(server.url)
    server.replies = [PARTIAL]
    assert marked(analyser, "See teh dog.") == [("teh", "spelling")]


@pytest.mark.parametrize(
    ("replies", "message"),
    [([PARTIAL] * 3, "only part of a text"), ([(413, "Too long")], "413"), ([(200, {})], "as LanguageTool does")],
)
def test_a_bad_answer_is_an_error_and_never_a_clean_essay(server, replies, message):
    server.replies = list(replies)
    with pytest.raises(swim.SwimError, match=message):
        Analyser(server.url)


def test_a_stopped_server_is_named_without_its_password(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(swim.SwimError, match="did not answer") as error:
        Analyser(server.url.replace("//", "//me:secret@"))
    assert "secret" not in str(error.value)
