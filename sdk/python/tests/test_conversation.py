import dataclasses
import sys
import unittest
from datetime import datetime, timezone
from pathlib import Path

from cantrip import conversation, plugin
from cantrip._decode import decode
from cantrip.conversation import Conversation, Entry, Media, Note, Output, Prompt, Reply, Run


class ConversationTest(unittest.TestCase):
    def test_later_fields_and_kinds_are_skipped_however_the_pieces_fall(self):
        wire = (
            '{"id":"c","title":"売\u2028上","created":"2025-03-04T05:06:07.5Z","entries":[],"colour":"red"}\n'
            '{"id":"a","poll":{"votes":3}}\n'
            '{"id":"b","run":{"status":"paused","outputs":[{"kind":"hologram","depth":2,"media":null}]}}\n'
        ).encode()
        want = Conversation(
            id="c",
            title="売\u2028上",
            created=datetime(2025, 3, 4, 5, 6, 7, 500_000, timezone.utc),
            entries=[Entry(id="a"), Entry(id="b", run=Run(status="paused", outputs=[Output(kind="hologram")]))],
        )
        for size in (1, 7, len(wire)):
            self.assertEqual(decode(wire[i : i + size] for i in range(0, len(wire), size)), want)

    def test_the_readme_names_every_field(self):
        readme = (Path(__file__).parent.parent / "README.md").read_text()
        for name in conversation.__all__:
            row = readme.partition(f"\n| `{name}` |")[2].partition("\n")[0]
            for field in dataclasses.fields(getattr(conversation, name)):
                self.assertIn(f"`{field.name}`", row, name)

    def test_turns(self):
        note, reply, prompt = Entry(note=Note()), Entry(reply=Reply()), Entry(prompt=Prompt())
        theirs, ours = Entry(run=Run(author="model")), Entry(run=Run(author="user"))
        turns = Conversation(entries=[note, reply, prompt, reply, theirs, ours, note]).turns()
        self.assertEqual(turns, [[reply], [prompt, reply, theirs], [ours, note]])

    def test_forms_of_an_output(self):
        picture = Media(type="image/png", data=b"x")
        self.assertEqual(Output(media=[picture]).plain(), "[image/png]\n")
        both = Output(media=[Media(type="text/plain", text="Figure"), picture])
        self.assertEqual((both.plain(), both.image()), ("Figure\n", picture))
        self.assertEqual(Output(kind="error", name="KeyError", text="'a'").plain(), "KeyError: 'a'\n")

    def test_an_exporter_is_tested_without_grpc(self):
        out = plugin.MemoryWriter()
        out.write(out.attach("a.txt", "é"))
        self.assertEqual((out.content, out.companions), (b"out_files/a.txt", {"a.txt": "é".encode()}))
        out.attach("a.txt", "é")
        self.assertRaisesRegex(ValueError, "two different files", out.attach, "a.txt", "e")
        self.assertRaisesRegex(ValueError, "no folder", out.attach, "../a.txt", "e")
        self.assertNotIn("grpc", sys.modules)
