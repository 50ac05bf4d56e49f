import unicodedata

import pytest

from memtui.store.entries.entry import Entry
from memtui.store.search import typeahead
from memtui.store.search.fts import KeywordIndex
from memtui.store.search.ranking import Question

FOUND_BY = {
    "Миграции базы данных нельзя редактировать.": ["миграция", "МИГРАЦИЯМИ", "база"],
    "Die Zahlungsabwicklung läuft nachts.": ["Zahlung", "Abwicklung", "Zahlungen", "lauft"],
    "Der Schlüssel liegt im Tresor.": ["Tresorschlüssel"],
    "Het wachtwoordbeleid geldt voor iedereen.": ["wachtwoord", "beleid"],
    "Le déploiement se fait le mardi.": ["déployer", unicodedata.normalize("NFD", "déploiements")],
    "Las facturas se generan cada mes.": ["facturación"],
    "Nie zmieniaj plików konfiguracyjnych.": ["plik", "konfiguracja"],
    "Işık dosyalarını silmeyin.": ["dosya", "ışık"],
    "Älä muokkaa tietokantaa käsin.": ["tietokannan"],
    "로그를 남기지 마세요.": ["로그", "로그에서"],
    "ห้ามแก้ไขฐานข้อมูลโดยตรง": ["ฐานข้อมูล", "แก้ไข", "ไข"],
    "ຫ້າມລຶບລະຫັດຜ່ານ": ["ລະຫັດຜ່ານ"],
    "កុំលុបឯកសារនេះ": ["ឯកសារ"],
    "စကားဝှက်ကိုမသိမ်းပါနှင့်": ["စကားဝှက်"],
    "金额必须使用整数保存。": ["整数", "存"],
    "किताबों की सूची बदलें।": ["किताब"],
    "कातिब का नाम लिखें।": ["कातिब"],
    "கோப்புகளை நீக்க வேண்டாம்.": ["கோப்பு"],
    "لا تعدل الْبَيَانَاتِ يدويا": ["بيانات", "للبيانات"],
    "אין למחוק את הַקְּבָצִים": ["קבצים"],
    "⚠️Careful with the webhooks.": ["careful", "hook"],
    "Use C# records.": ["C#", "c#", "csharp"],
    "Avoid C++17 exceptions.": ["C++"],
    "The driver is in C.": ["C"],
    "Scripts are F#.": ["F#"],
    "Target .NET 8.": [".NET", ".net"],
    "Prices are net of tax.": ["net"],
}
ENTRIES = [Entry(f"e{n}", "", "", "", body=body) for n, body in enumerate(FOUND_BY)]
CASES = [(query, body) for body, queries in FOUND_BY.items() for query in queries]


def found(query):
    question = Question(KeywordIndex.of(ENTRIES), query)
    hits = [question.hit(ENTRIES[own.doc.n - 1], own) for own in question.candidates(10)]
    return [hit.entry.body for hit in hits if hit.is_plausible]


@pytest.mark.parametrize(("query", "body"), CASES)
def test_a_word_finds_its_entry_first(query, body):
    assert found(query)[:1] == [body]


@pytest.mark.parametrize("query", ["C", "C#", "C++", "F#", ".NET", "किताब", "कातिब"])
def test_signs_and_marks_tell_words_apart(query):
    assert len(found(query)) == 1


@pytest.mark.parametrize("query", ["погода", "Wetterbericht", "อากาศร้อน", "मौसम", "J#"])
def test_another_subject_finds_nothing(query):
    assert found(query) == []


@pytest.mark.parametrize(
    "typed", ["МИГРАЦИЯМИ", "Zahlung", "lauft", "ışık", "로그에서", "ฐานข้อมูล", "بيانات", "C++"]
)
def test_the_typeahead_finds_them_too(typed):
    matches = typeahead.EntryFinder(ENTRIES).find(typeahead.Query.parse(typed))
    assert [entry.body for entry in matches] == [dict(CASES)[typed]]


@pytest.mark.parametrize("heading", ["エラー処理", "Error handling"])
def test_a_query_that_is_a_heading_finds_that_section_first(repo, heading):
    others = "".join(f"## {heading} {n}\n\n{f'{heading}. ' * 5}\n\n" for n in range(5))
    repo.write("AGENTS.md", f"{others}## {heading}\n\n{'Return a result. ' * 50}\n")
    repo.commit()
    assert repo.json("search", heading.lower())[0]["title"] == heading
