import datetime as dt
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from huggingface_hub import constants, try_to_load_from_cache

from benchmarks.filler import padded
from benchmarks.recall import SETS
from gateway.assemble.search_pass import Query, search_pass
from gateway.cli.search import evaluate, read_cases
from gateway.memory.index import embedder
from gateway.memory.index.local_model import JsonTokenizer, Network, XlmRobertaTokenizer
from gateway.memory.index.ranking import rank
from gateway.memory.index.registry import CorpusRegistry
from gateway.settings.memory import SearchSettings
from gateway.state import open_database

NOW = dt.datetime(2026, 12, 25, tzinfo=dt.UTC)
ENGLISH = "- Priya is the manager of the team.\n- Biscuit is a whippet.\n- Rent is due on the 5th.\n"
CHINESE = "- 太太在國小教音樂。\n- 黑糖是米克斯，很怕打雷。\n- 房貸每月十號扣款。\n"


def embedded(registry, text):
    # Each text gets its own tenant, because an edited file keeps the model that its last version had.
    corpus = registry.corpus({"MEMORY.md": text}, tenant=text)
    assert registry.wait(280)
    return corpus


def best(corpus, query):
    return rank(corpus, query, NOW, 1)[0].chunk.text


@pytest.fixture(scope="module")
def registry(need):
    with closing(CorpusRegistry(SearchSettings(), None)) as opened:
        need(embedded(opened, ENGLISH).embedded(), "the English embedding model")
        yield opened


@pytest.mark.model
def test_a_paraphrase_is_injected_and_an_unrelated_prompt_is_not(registry):
    corpus = embedded(registry, ENGLISH)
    asked = ("Who is my boss?", "Explain how vaccines work \ud83d")
    related, unrelated = (search_pass([corpus], Query(text, NOW, 200), SearchSettings()) for text in asked)
    assert "Priya" in related.snippets[0].chunk.text and unrelated.block == ""


@pytest.mark.model
def test_a_chinese_memory_gets_the_multilingual_model(registry, need):
    corpus = embedded(registry, CHINESE)
    need(embedder.MULTILINGUAL in corpus.snapshot.vectors.encoder.name, "the multilingual model")
    assert "音樂" in best(corpus, "What does my wife teach?")
    assert embedder.ENGLISH in embedded(registry, ENGLISH).snapshot.vectors.encoder.name


@pytest.mark.model
def test_the_small_multilingual_tokenizer_gives_the_tokens_of_the_models_own(registry, diary):
    files = ("tokenizer.json", XlmRobertaTokenizer.FILE)
    large, small = (Path(try_to_load_from_cache(embedder.MULTILINGUAL, name)) for name in files)
    large, small = JsonTokenizer(large), XlmRobertaTokenizer(small)
    awkward = ["", "  ", "😀🫠 𠮷𠮷 a\tb\n\nc  ﬁ ①", "Ünïcödé ‘quotes’ — Привет, 12:30!", "很長的句子。" * 200]
    for text in (*awkward, *ENGLISH.splitlines(), *"\n".join(diary.values()).splitlines()):
        assert small.split(text) == large.split(text)


@pytest.mark.model
def test_a_restart_embeds_nothing_again(registry, monkeypatch, tmp_path):
    with open_database(tmp_path) as database:
        with closing(CorpusRegistry(SearchSettings(), database)) as first:
            scale = embedded(first, ENGLISH).snapshot.vectors.encoder.scale
        monkeypatch.setattr(Network, "run", lambda *_: pytest.fail("the model was run"))
        with closing(CorpusRegistry(SearchSettings(), database)) as second:
            corpus = embedded(second, ENGLISH)
    assert corpus.embedded() == 3 and corpus.snapshot.vectors.encoder.scale == scale


@pytest.fixture(scope="module")
def diary(registry, need):
    """Gives the days of a Chinese diary, in which a few telling lines stand among hundreds of routine ones."""
    need(embedder.MULTILINGUAL in embedded(registry, CHINESE).snapshot.vectors.encoder.name, "the multilingual model")
    notes = sorted((SETS / "diary-tuning").rglob("*.md"))
    return padded({f"memory/{note.name}": note.read_text("utf-8") for note in notes}, "diary")


@pytest.mark.model
def test_a_long_chinese_memory_file_is_not_touched_by_most_unrelated_prompts(registry, diary):
    corpus = embedded(registry, "\n".join(diary.values()))
    unrelated = [case for case in read_cases(SETS / "diary-tuning/questions.yaml") if not case.needs]
    assert evaluate(corpus, unrelated, 1000, NOW, SearchSettings()).noise <= 0.35


@pytest.mark.model
@pytest.mark.parametrize(("asked", "note"), [("推荐一部电影", "我爱看恐怖片"), ("我成家了吗", "用户独居")])
def test_an_open_request_for_advice_and_a_faint_personal_question_get_their_note(registry, diary, asked, note):
    corpus = registry.corpus({"memory/2026-05-01.md": f"- {note}\n- 打印机没墨了\n"}, tenant=note)
    assert registry.wait(280)
    assert note in search_pass([corpus], Query(asked, NOW, 1000), SearchSettings()).block


@pytest.mark.model
def test_the_english_model_stands_in_and_leaves_chinese_to_keywords(registry, monkeypatch, tmp_path):
    monkeypatch.setattr(embedder, "MULTILINGUAL", str(tmp_path))
    with closing(CorpusRegistry(SearchSettings(), None)) as fallen_back:
        corpus = embedded(fallen_back, CHINESE)
        assert corpus.embedded() == 3 and "could not be loaded" in fallen_back.meaning
    keywords = embedded(CorpusRegistry(SearchSettings(meaning=False), None), CHINESE)
    assert rank(corpus, "黑糖怕什么", NOW, 9) == rank(keywords, "黑糖怕什么", NOW, 9) != []


@pytest.mark.model
def test_a_model_is_read_from_a_folder(registry):
    folder = Path(try_to_load_from_cache(embedder.ENGLISH, "tokenizer.json")).parent
    with closing(CorpusRegistry(SearchSettings(model=str(folder)), None)) as own:
        assert "whippet" in best(embedded(own, ENGLISH), "What breed is the dog?")


@pytest.mark.model
def test_a_reranker_makes_the_answer_likelier(registry, need):
    with closing(CorpusRegistry(SearchSettings(reranker="cross-encoder/ms-marco-MiniLM-L6-v2"), None)) as reranking:
        corpus = embedded(reranking, ENGLISH)
        need(corpus.rerank, "the reranker")
        plain, reranked = (rank(each, "Who leads us?", NOW, 1)[0] for each in (embedded(registry, ENGLISH), corpus))
    assert "Priya" in reranked.chunk.text and reranked.score > plain.score


def test_a_folder_with_no_model_leaves_keywords_and_says_why(tmp_path):
    with closing(CorpusRegistry(SearchSettings(model=str(tmp_path)), None)) as registry:
        assert "Rent" in best(embedded(registry, ENGLISH), "rent")
        assert "model.safetensors" in registry.meaning


def test_with_meaning_off_no_runtime_is_even_imported():
    script = (
        "import sys; from gateway.memory.index.registry import CorpusRegistry, SearchSettings;"
        "registry = CorpusRegistry(SearchSettings(meaning=False), None);"
        "registry.corpus({'a': 'b'}, 't'); registry.wait();"
        "sys.exit('onnxruntime' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.model
def test_a_chinese_prompt_moves_english_notes_to_the_multilingual_model(registry, need):
    need(embedder.MULTILINGUAL in embedded(registry, CHINESE).snapshot.vectors.encoder.name, "the multilingual model")
    corpus = embedded(registry, ENGLISH + "- The umbrella is in the shed.\n")
    registry.expect_language([corpus], "Where does 小明 keep the umbrella?")
    assert registry.wait(280) and embedder.ENGLISH in corpus.snapshot.vectors.encoder.name
    registry.expect_language([corpus], "雨伞放在哪里？")
    assert registry.wait(280) and "shed" in best(corpus, "雨伞放在哪里？")


@pytest.mark.model
@pytest.mark.usefixtures("registry")
def test_a_catalogue_takes_the_model_of_the_memory_whatever_its_own_language(request):
    registry = CorpusRegistry(SearchSettings(), None)  # other tests load both models into the shared one
    request.addfinalizer(registry.close)
    memory, skills = embedded(registry, ENGLISH), {"skills.md": "- 查询火车票。\n- Read email.\n"}
    catalogue = registry.corpus(skills, "ann", beside=[memory])
    assert registry.wait(280) and catalogue.snapshot.encoder is memory.snapshot.encoder
    assert embedder.MULTILINGUAL not in registry.meaning
    registry.expect_language([memory], "雨伞放在哪里？")
    assert registry.corpus(skills, "ann", beside=[memory]) is catalogue
    assert registry.wait(280) and catalogue.snapshot.encoder is memory.snapshot.encoder


@pytest.mark.model
def test_a_few_chinese_notes_are_found_from_english(registry, need):
    need(embedder.MULTILINGUAL in embedded(registry, CHINESE).snapshot.vectors.encoder.name, "the multilingual model")
    corpus = embedded(registry, "".join(f"- Invoice {n} is paid.\n" for n in range(30)) + "- 黑糖很怕打雷。\n")
    assert "打雷" in best(corpus, "Who is frightened of thunder?")


@pytest.mark.model
def test_an_english_line_is_found_from_chinese_when_under_a_tenth_of_the_notes_are_chinese(registry, need):
    need(embedder.MULTILINGUAL in embedded(registry, CHINESE).snapshot.vectors.encoder.name, "the multilingual model")
    invoices = "".join(f"- Invoice {n} is paid.\n" for n in range(30))
    corpus = embedded(registry, f"{invoices}{CHINESE}- The spare key is with the florist.\n")
    found = search_pass([corpus], Query("备用钥匙在谁那里？", NOW, 200), SearchSettings())
    assert "florist" in found.snippets[0].chunk.text and "meaning" in found.reason


@pytest.mark.model
def test_a_broad_request_is_known_by_its_meaning(registry):
    corpus = embedded(registry, ENGLISH + "- [ ] Descale the kettle\n- [ ] Ring the surveyor\n")
    found = search_pass(
        [corpus], Query("Is there anything outstanding that slipped my mind?", NOW, 200), SearchSettings()
    )
    assert "a broad request (tasks)" in found.reason and "kettle" in found.block and "surveyor" in found.block


@pytest.mark.model
def test_the_runtime_keeps_no_device_id_and_no_telemetry_queue(registry, tmp_path):
    inherited = {name: value for name, value in os.environ.items() if name not in ("ORT_DISABLE_TELEMETRY", "CI")}
    places = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "HF_HUB_CACHE": constants.HF_HUB_CACHE}
    script = f"from gateway.memory.index.local_model import Network; Network({embedder.ENGLISH!r}).run('Hello')"
    subprocess.run([sys.executable, "-c", script], env=inherited | places, check=True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.model
def test_a_checkpoints_graph_is_built_once_and_serves_where_it_cannot_be_saved(registry, need, tmp_path):
    need(embedder.MULTILINGUAL in embedded(registry, CHINESE).snapshot.vectors.encoder.name, "the multilingual model")
    script = (
        "import sys; from gateway.memory.index.local_model import MULTILINGUAL, Network;"
        "print(Network(MULTILINGUAL).run('Hello')[0].sum(), 'onnx' in sys.modules)"
    )

    def start(cache):
        environment = os.environ | {"HF_ASSETS_CACHE": str(cache)}
        return subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).split()

    (tmp_path / "file").touch()
    output, built = start(tmp_path)
    assert built == "True"
    assert start(tmp_path) == [output, "False"]
    assert start(tmp_path / "file") == [output, "True"]
