"""Written by hookwright's launcher. Stands for a plugin's folder, unless Python has such a package."""

import os
import sys
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec, spec_from_file_location


def plugin_spec(name: str) -> ModuleSpec:
    folder = os.environ["HOOKWRIGHT_PYTHON_PACKAGE"]
    init = os.path.join(folder, "__init__.py")
    spec = spec_from_file_location(name, init) if os.path.isfile(init) else None
    spec = spec or ModuleSpec(name, None, is_package=True)
    spec.submodule_search_locations = [folder]
    # Otherwise Python would leave __pycache__ folders in the plugin.
    sys.dont_write_bytecode = True
    return spec


def replace_module(name: str, own_folder: str) -> None:
    del sys.modules[name]
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != own_folder]
    try:
        spec = find_spec(name) or plugin_spec(name)
        module = sys.modules[name] = module_from_spec(spec)
        if spec.loader is not None:
            spec.loader.exec_module(module)
    finally:
        # multiprocessing hands sys.path to its children.
        sys.path.append(own_folder)


replace_module(__name__, os.path.dirname(os.path.abspath(__file__)))
