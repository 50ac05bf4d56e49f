"""The few names of `typing` and `contextlib` that hooks use, without loading either.

The two would be a tenth of a hook's time. Type checkers see the standard library's names.
"""

TYPE_CHECKING = False

if TYPE_CHECKING:
    from contextlib import suppress as suppress
    from typing import Any as Any
    from typing import ClassVar as ClassVar
    from typing import NamedTuple as NamedTuple
    from typing import TypeVar as TypeVar
else:
    from collections import namedtuple

    Any = object
    ClassVar = list  # It only has to take a subscript.

    def TypeVar(name):
        return object

    class _AsNamedTuple(type):
        def __new__(cls, name, bases, body):
            written = type(name, (), body)
            fields = written.__annotations__
            defaults = [body[field] for field in fields if field in body]
            made = namedtuple(name, fields, defaults=defaults, module=written.__module__)
            for key in body.keys() - fields.keys():
                setattr(made, key, body[key])
            return made

    NamedTuple = type.__new__(_AsNamedTuple, "NamedTuple", (), {})

    class suppress:
        def __init__(self, *kinds):
            self._kinds = kinds

        def __enter__(self):
            pass

        def __exit__(self, kind, error, traceback):
            return isinstance(error, self._kinds)
