import pytest

from memtui.store.slices.tasks import NamedTasks


@pytest.mark.parametrize(
    ("task", "naming", "other"),
    [
        ("debug", "I am debugging the importer", "a debate"),
        ("code-review", "reviewing this code", "review the plan"),
        ("reviewing a PR", "review the PR", "open a PR"),
        ("re-index", "reindexing is slow", "the index is slow"),
        ("reindex", "please re-index it", "the index is slow"),
        ("отладка", "помоги с отладкой", "кот дал ответ"),
        ("Migration", "Die Datenbankmigration hängt", "Die Integration hängt"),
        ("déploiement", "les DEPLOIEMENTS échouent", "le dépôt est vide"),
        ("调试", "帮我调试一下", "调用测试"),
        ("배포", "배포를 시작해", "포장 배송"),
        ("ทดสอบ", "ช่วยทดสอบหน่อย", "สอบถามบท"),
        ("परीक्षण", "परीक्षणों को चलाओ", "पर क्षण रीत"),
        ("C++", "port it to c++", "port it to C#"),
    ],
)
def test_a_task_is_named_by_any_form_of_its_words(task, naming, other):
    assert task in NamedTasks(list(NamedTasks().hear(naming).digests))
    assert task not in NamedTasks().hear(other)


def test_cutting_the_digests_short_forgets_the_oldest_prompt():
    tasks = NamedTasks().hear(" ".join(f"word{n}" for n in range(400))).hear("debugging")
    assert "debug" in NamedTasks(list(tasks.digests)[:10])
