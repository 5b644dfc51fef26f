import dataclasses
import inspect

import pytest

from scrydon import lazy_dataclasses


@pytest.mark.parametrize("slots", [False, True])
def test_a_dataclass_behaves_the_same_before_and_after_its_methods_are_compiled(monkeypatch, slots):
    monkeypatch.setitem(vars(dataclasses), "_create_fn", vars(dataclasses).get("_create_fn"))
    lazy_dataclasses.install()

    @dataclasses.dataclass(frozen=True, order=True, slots=slots)
    class Point:
        """Without a docstring, `dataclasses` would look up `__init__` at once."""

        x: int
        note: str = dataclasses.field(default="", compare=False)

    class Corner(Point):
        pass

    assert list(inspect.signature(Corner).parameters) == ["x", "note"]
    with pytest.raises(TypeError, match=r"Point.__init__\(\) missing"):
        Point()
    for kind in (Corner, Point, Corner):
        assert kind(1) == kind(1, "a") != kind(2) > kind(1)
        assert len({kind(1), kind(1, "a"), kind(2)}) == 2
        assert repr(kind(1)) == f"{kind.__qualname__}(x=1, note='')"
        with pytest.raises(dataclasses.FrozenInstanceError):
            kind(1).x = 2
        with pytest.raises(dataclasses.FrozenInstanceError):
            del kind(1).x
