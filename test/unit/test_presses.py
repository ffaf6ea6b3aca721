import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldbot_machine.ros.presses import Presses


def play(messages, first_numbers=None):
    """Each message is a publisher's letter, in upper case for true. Gives whether the switch is held after each."""
    presses, numbers, held = Presses(), dict(first_numbers or {}), []
    for letter in messages:
        numbers[letter.lower()] = numbers.get(letter.lower(), 0) + 1
        presses.add(letter.isupper(), numbers[letter.lower()])
        held.append(presses.held)
    return held


@pytest.mark.parametrize(
    ("messages", "held"),
    [("Aa", "10"), ("Abbba", "11110"), ("abABab", "001110"), ("abAbAbab", "00111110"), ("ABbbba", "111110")],
)
def test_each_publisher_releases_its_own_press(messages, held):
    assert play(messages) == [each == "1" for each in held]


@given(st.text("aAbBcC", max_size=40), st.fixed_dictionaries(dict.fromkeys("abc", st.integers(0, 3))))
def test_no_order_of_messages_releases_a_press_that_its_publisher_still_holds(messages, first_numbers):
    """Each has spoken once, as a latched publisher has by the time that the gate hears it."""
    messages, last = "abc" + messages, {}
    for letter, held in zip(messages, play(messages, first_numbers), strict=True):
        last[letter.lower()] = letter.isupper()
        assert held or not any(last.values())
