from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from memtui.store.entries import keys
from memtui.store.text import front_matter, yaml_keys
from support.strategies import YAML, examples, joined


def nested(inner):
    lists = st.lists(inner, min_size=1, max_size=3)
    return inner | lists | lists.map(lambda items: {f"k{n}": v for n, v in enumerate(items)})


KEYS = st.sampled_from(["block", "list", "id", "title", "why"])
VALUES = nested(nested(joined(YAML, 1, 6)))


class Rewrites(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.head = (
            "# é😀\nblock: |\n  one\n\n# mine\nlist:\n  - a  # first\n  # why\n  - b\nkept: [x]\n"
        )
        self.expected = yaml_keys.read(self.head)

    @rule(key=KEYS, value=VALUES)
    def set(self, key, value):
        self.head = yaml_keys.change(self.head, {key: value}, keys.ALL)
        self.expected[key] = value

    @rule(key=KEYS)
    def remove(self, key):
        self.head = yaml_keys.change(self.head, {key: None}, keys.ALL)
        self.expected.pop(key, None)

    @invariant()
    def it_reads_back_as_it_was_set(self):
        assert yaml_keys.read(front_matter.split(f"---\n{self.head}---\n").head) == self.expected

    @invariant()
    def comments_and_other_keys_are_as_written(self):
        assert all(kept in self.head for kept in ("# é😀\n", "# mine\n", "# why\n", "kept: [x]\n"))


def test_any_value_survives_a_rewrite_and_other_keys_are_untouched():
    run_state_machine_as_test(Rewrites, settings=examples(15, stateful_step_count=25))
