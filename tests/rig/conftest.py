"""The tests of this folder share their guests, since a boot takes seconds."""

import image
import pytest
import x86rig
from support import ASAN_RUNTIME, BUILD

MOST_GUESTS = 10


class Guests:
    def __init__(self, folders):
        self.folders = folders
        self.images = {}
        self.machines = {}  # with the one that was used last at the end

    def _image(self, files):
        if files not in self.images:
            folder = self.folders.mktemp("rig")
            self.images[files] = image.make(folder, [*x86rig.built_programs(BUILD), *files])
        return self.images[files]

    def take(self, hardware, files, fresh):
        machine = self.machines.pop((hardware, files), None)
        for other in self.machines.values():
            other.pause()
        if machine and machine.running and not fresh:
            machine.reset()
        else:
            if machine:
                machine.close()
            machine = x86rig.Machine(hardware, self._image(files))
        self.machines[hardware, files] = machine
        if len(self.machines) > MOST_GUESTS:
            self.machines.pop(next(iter(self.machines))).close()
        return machine


@pytest.fixture(scope="session")
def boot(tmp_path_factory):
    """boot(MODEL, **options) gives a Machine: one that is running already, and reset, if possible.

    The options are those of x86rig.Hardware. `files` are more programs, libraries or folders for
    /files. With `fresh` the machine boots anew, so that its registers hold nothing from before.
    """
    if ASAN_RUNTIME:
        pytest.skip("the x86 rig runs programs without sanitizers")
    if reason := x86rig.obstacle():
        pytest.skip(reason)
    guests = Guests(tmp_path_factory)

    def take(model, files=(), fresh=False, **options):
        return guests.take(x86rig.Hardware(model, **options), tuple(files), fresh)

    yield take
    for machine in guests.machines.values():
        machine.close()
