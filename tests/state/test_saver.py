import asyncio
import threading

from trtexporter.state import saver
from trtexporter.state.folder import StateFolder


def test_a_disk_that_hangs_is_given_up_on_and_written_to_again_once_it_answers(tmp_path, monkeypatch):
    answering, written = threading.Event(), []
    folder = StateFolder(str(tmp_path))
    monkeypatch.setattr(folder, "save", lambda content, whole: answering.wait() and written.append(content))

    async def save_thrice():
        saving = saver.Saver(folder)
        with monkeypatch.context() as patch:
            patch.setattr(saver, "PATIENCE_SECONDS", 0)
            assert [await saving.save(b"1"), await saving.save(b"2")] == [False, False]
        answering.set()
        while not await saving.save(b"3"):
            await asyncio.sleep(0)

    asyncio.run(save_thrice())
    folder.close()
    assert written == [b"1", b"3"]
