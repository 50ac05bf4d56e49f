"""The light names behave as the standard library's do."""

import pickle
import typing

import pytest

from memtui.store import light
from memtui.store.repo.place import Place


@pytest.mark.parametrize("base", [typing.NamedTuple, light.NamedTuple])
def test_a_named_tuple_has_its_defaults_and_methods(base):
    class Span(base):
        """Two ends."""

        first: int
        last: int = 9

        @property
        def size(self):
            return self.last - self.first

        def __str__(self):
            return f"{self.first}-{self.last}"

    span = Span(2)
    assert (span, span.size, str(span._replace(last=3))) == ((2, 9), 7, "2-3")
    assert (repr(span), Span.__doc__) == ("Span(first=2, last=9)", "Two ends.")
    with pytest.raises(AttributeError):
        span.other = 1


def test_a_named_tuple_can_be_pickled():
    assert pickle.loads(pickle.dumps(Place("web"))) == Place("web", ())


def test_only_the_named_errors_are_suppressed():
    with light.suppress(LookupError):
        raise KeyError
    with pytest.raises(ValueError), light.suppress(LookupError):
        raise ValueError
