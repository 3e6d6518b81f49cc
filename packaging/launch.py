"""What the bundle's programs run. Deskling starts its children as it would with a Python, so this is one."""

import os
import runpy
import sys
from pathlib import Path


def restore_environment() -> None:
    """The launcher points the system at our libraries, which would break ssh, tmux or an agent of the user's.

    This process keeps them. Without the `_PYI_` variables a child of our own sets itself up anew.
    """
    for name in [name for name in os.environ if name.startswith("_PYI_")]:
        del os.environ[name]
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if "LD_LIBRARY_PATH_ORIG" in os.environ:
            os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG")
    elif sys.platform == "win32":
        import ctypes

        os.add_dll_directory(vars(sys)["_MEIPASS"])
        ctypes.windll.kernel32.SetDllDirectoryW(None)
        # Children write to pipes and logs, which the windowless twin is not made for.
        sys.executable = str(Path(sys.executable).with_name("deskling.exe"))


restore_environment()
match sys.argv[1:]:
    case ["-P", "-m", module, *words]:
        sys.argv[1:] = words
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    case _:
        from deskling.cli import main

        main()
