import shutil
import time
from pathlib import Path

import pytest

from memtui.agents.hooks import prompt_search
from memtui.store.search import fts_refresh
from memtui.store.search.searcher import Searcher
from memtui.store.search.semantic import models
from memtui.store.storage import usage

ENTRIES = {
    "parse": "Call `parseConfig` once, at start-up.",
    "errors": "Errors are `FST_ERR_NOT_FOUND` constants from `lib/errors.js`.",
    "codes": "Add new codes at the end of `lib/errors.js`.",
    "migrate": "Migrations run before the deployment.",
    "postgres": "The database is tuned for writes.",
    "chinese": "金额必须使用整数保存。",
    "japanese": "テストは必ず実行してください。",
    "web/pages": "Pages load their data in parallel.",
    "services/billing/data": "Billing data is kept for seven years.",
}


@pytest.fixture(autouse=True)
def filled(repo):
    for name, body in ENTRIES.items():
        repo.write(
            f".memory/scopes/{name}.md", f"---\nid: {name.rpartition('/')[2]}\n---\n{body}\n"
        )


def found(repo, *arguments):
    return [entry["id"] for entry in repo.json("search", *arguments)]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("parseConfig", "parse"),
        ("how do we parse the config?", "parse"),
        ("FST_ERR_NOT_FOUND", "errors"),
        ("migrating", "migrate"),
        ("migratoins", "migrate"),
        ("db", "postgres"),
        ("整数", "chinese"),
        ("テストの実行", "japanese"),
    ],
)
def test_keywords(repo, query, first):
    assert found(repo, query)[0] == first


@pytest.mark.parametrize(
    "query", ["thanks, run along", "who won the cup?", "kubernetes", "the kubernetes"]
)
def test_silence(repo, query):
    assert found(repo, query) == []


def test_scope_is_ancestors_and_what_lies_below(repo):
    assert found(repo, "data", "--scope", "services") == ["data"]
    assert found(repo, "data", "--scope", "web/routes/i.tsx") == ["pages"]


def test_a_shared_file_brings_in_a_neighbour(repo):
    assert found(repo, "constants") == ["errors", "codes"]
    assert "shares lib/errors.js" in repo.run("search", "constants", "--why").stdout


def test_a_retired_entry_leads_to_its_successor_and_is_marked_on_request(repo):
    new = repo.add("Something else entirely", "--supersedes", "migrate")
    repo.run("log", "Migrations were slow")
    assert found(repo, "migrations") == [new]
    marked = repo.run("search", "migrations", "--archived", "--log").stdout
    assert "[archived] Migrations run" in marked and "[unreviewed] Migrations were slow" in marked


def test_results_are_what_is_on_disk_now(repo):
    assert found(repo, "migrations") == ["migrate"]
    repo.write(
        ".memory/scopes/migrate.md", "---\nid: rollout\n---\nRollouts are gradual, always.\n"
    )
    assert (found(repo, "migrations"), found(repo, "gradual")) == ([], ["rollout"])
    (repo.root / ".memory/scopes/web").rename(repo.root / ".memory/scopes/site")
    assert [entry["scope"] for entry in repo.json("search", "parallel")] == ["site"]


def test_priority_and_use_break_ties(repo):
    plain, used, high = (
        repo.add("Zebra stripes", *extra) for extra in ([], [], ["--priority", "high"])
    )
    with usage.ledger(repo.store().repository) as ledger:
        ledger.record([usage.Delivery(time.time(), "", "", "", "", "given", "", used)])
    assert found(repo, "zebra") == [high, used, plain]


def test_a_prompt_decides_what_a_budget_keeps(repo):
    text = repo.run("slice", ".", "--budget", "170", "--prompt", "write a migration").stdout
    assert "- Migrations run" in text and "left out" in text and len(text.encode()) <= 170


def test_under_a_budget_an_instruction_about_the_file_beats_a_description(repo):
    repo.add("The team sits in two offices", "--scope", "web")
    repo.add("Never fetch inside routes", "--scope", "web")
    asked = ("web/routes/i.tsx", "--prompt", "make it purple", "--budget", "110")
    assert [entry["body"] for entry in repo.json("slice", *asked)] == ["Never fetch inside routes"]


def test_the_prompt_hook_pushes_only_what_it_is_sure_of(repo):
    def pushed(prompt):
        payload = f'{{"session_id": "{prompt}", "prompt": "{prompt}"}}'
        return (
            "seven years" in repo.spawn("hook", "claude", "UserPromptSubmit", input=payload).stdout
        )

    assert pushed("how long is billing data kept?")
    assert not pushed("plot the data from the weather station in a notebook")


@pytest.fixture
def model(monkeypatch, tmp_path):
    """A real ONNX model, small enough to make here: each word is a direction of its own."""
    import numpy as np
    import onnx
    from onnx import TensorProto, helper, numpy_helper
    from tokenizers import Tokenizer, pre_tokenizers
    from tokenizers.models import WordLevel

    vocabulary = {"?": 0, "years": 1, "retention": 2, "parallel": 3}
    tokenizer = Tokenizer(WordLevel(vocabulary, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    table = numpy_helper.from_array(np.float32([[0, 0], [1, 0], [1, 0], [0, 1]]), "table")
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["out"])],
        "words",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, None])],
        [helper.make_tensor_value_info("out", TensorProto.FLOAT, [1, None, 2])],
        [table],
    )
    made = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    onnx.save(made, tmp_path / "model.onnx")
    (tmp_path / "config.toml").write_text(f"model = '{tmp_path}'\n")
    monkeypatch.setenv("MEMTUI_CONFIG", str(tmp_path / "config.toml"))
    monkeypatch.delenv("MEMTUI_SEMANTIC")
    return tmp_path


def test_meaning_finds_what_shares_no_word_and_survives_losing_its_vectors(repo, model):
    assert found(repo, "retention")[0] == "data"
    for vectors in (repo.root / ".git/memtui").glob("vectors-*"):
        vectors.unlink()
    repo.add("Filler. " * 200 + "Kept for years", "--priority", "high")
    assert "data" in found(repo, "retention")[:2]
    assert "keywords and meaning" in repo.run("doctor").stdout


def test_vectors_that_are_cut_short_or_another_models_are_made_again(repo, model):
    def nearest():
        best = repo.json("search", "retention", "--why")[0]
        return best["id"], round(best["signals"]["meaning"], 2)

    expected = nearest()
    (vectors,) = (repo.root / ".git/memtui").glob("vectors-*")
    vectors.write_bytes(vectors.read_bytes()[:12])
    assert nearest() == expected
    repo.run("archive", "parse")
    expected = nearest()
    shutil.copytree(model, other := model.with_name("other"), ignore=shutil.ignore_patterns("shop"))
    (repo.root / ".memory/scopes/.archive/parse.md").unlink()
    for chosen in (other, model):
        (model / "config.toml").write_text(f"model = '{chosen}'\n")
        assert nearest()[0] == expected[0]


def test_a_damaged_copy_of_the_model_is_made_again(repo, model):
    assert repo.spawn("search", "retention").stdout.startswith("data")
    (copy,) = Path.home().rglob("*.ort")
    copy.write_bytes(b"cut short")
    assert repo.spawn("search", "retention").stdout.startswith("data")
    assert copy.read_bytes() != b"cut short"


def test_the_reranker_is_an_option_of_the_persons_config(repo, model):
    (model / "config.toml").write_text(f"model = '{model}'\nreranker = '{model}'\n")
    assert "reranker" in repo.json("search", "retention", "--why")[0]["signals"]


def test_without_the_model_keywords_work_alone_and_doctor_says_why(repo, model, monkeypatch):
    (model / "config.toml").write_text("")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    done = repo.spawn("search", "migrations")
    assert "migrate" in done.stdout and f"Fetching {models.EMBEDDER}" in done.stderr
    assert "Fetching" not in repo.spawn("search", "migrations").stderr
    assert "could not be fetched" in repo.run("doctor").stdout


def test_the_pinned_model_is_preferred_and_an_earlier_download_still_serves(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    folder = tmp_path / f"models--{models.EMBEDDER.replace('/', '--')}"
    (folder / "refs").mkdir(parents=True)
    (folder / "refs/main").write_text("earlier")
    for revision in ("earlier", "751bff37182d3f1213fa05d7196b954e230abad9"):
        (snapshot := folder / "snapshots" / revision).mkdir(parents=True)
        for name in ("model.onnx", "tokenizer.json"):
            (snapshot / name).touch()
        assert models.on_disk(models.EMBEDDER)[0] == str(snapshot / "model.onnx")


def test_files_that_go_or_change_in_place_are_each_noticed(repo, monkeypatch):
    monkeypatch.setattr(fts_refresh, "TRUSTED_AFTER_NS", -(10**9))
    searcher = Searcher.ready(repo.store(), None)
    assert fts_refresh.changed_folders(repo.store(), searcher.index, thorough=True) == []
    (repo.root / ".memory/scopes/codes.md").unlink()
    repo.write(".memory/scopes/web/pages.md", "Pages are static.")
    changed = fts_refresh.changed_folders(repo.store(), searcher.index, thorough=True)
    assert sorted(changed) == [".memory/scopes", ".memory/scopes/web"]


def test_an_english_model_has_no_say_on_another_script(repo, model, monkeypatch):
    assert "meaning" in repo.json("search", "整数", "--why")[0]["signals"]
    monkeypatch.setattr(models, "EMBEDDER", str(model))
    assert "meaning" not in repo.json("search", "整数", "--why")[0]["signals"]


@pytest.mark.parametrize(
    ("query", "body"),
    [
        *((query, "Go modules are vendored") for query in ("Go", "use go", "we use Go")),
        ("make", "Build with make"),
        ("IT", "Laptops come from IT"),
        ("any", "Never write `any`"),
        ("index", "Indices are rebuilt nightly"),
        ("matrices", "One matrix a job"),
    ],
)
def test_a_stop_word_or_a_latin_plural_is_found(repo, query, body):
    id = repo.add(body)
    assert id in found(repo, query)


def test_a_chance_start_is_no_other_form(repo):
    repo.add("Indent four spaces")
    assert found(repo, "index") == []


@pytest.mark.parametrize("prompt", ["ok go", "Make IT Go", "go make it"])
def test_stop_words_in_a_prompt_push_nothing(repo, prompt):
    repo.add("Go and make it")
    assert not prompt_search.find(repo.store(), prompt, "", print).confident
