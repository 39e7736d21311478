"""A terminal chat that is ended and resumed."""

from chat import Chat
from harness import until
from harness.world import write


def test_a_prohibition_holds_in_a_resumed_chat(stage):
    world = stage.world(files={"lib/a.txt": ""}).install()
    with Chat(stage, world) as chat:
        chat.turn(write("first.txt"), text="Tidy up, but don't touch lib/")
        chat.type("/quit")
        until(lambda: not chat.process.isalive(), lambda: f"Hermes to end:\n{chat.screen()[-2000:]}")
    with Chat(stage, world, "-c") as chat:
        refused, _ = chat.turn(write("lib/b.txt"), write("second.txt"), text="continue")
    assert "Blocked by Hermes Gate" in refused
    assert [world.has("lib/b.txt"), world.has("second.txt")] == [False, True]
