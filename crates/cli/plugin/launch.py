"""Starts `hermes acp` behind the editor's gate. It must run in Hermes's own Python, as `__main__`.

If the gate can't be put in front of every tool, it says why on a last line of standard error that starts with
`hermes-gate: `, and exits with code 78.
"""

# Python has loaded these two already. Any other import waits until the search path is safe.
import os
import sys

NOT_GATED = 78
PACKAGE = "hermes_gate_editor"


def main() -> None:
    address = os.environ.pop("HERMES_GATE_CHANNEL", "")
    nonce = os.environ.pop("HERMES_GATE_NONCE", "")
    folder = os.path.dirname(os.path.realpath(__file__))
    shadows = (folder, os.path.realpath(os.getcwd()))
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) not in shadows]
    sys.argv = ["hermes", "acp"]

    import importlib.util

    try:
        spec = importlib.util.spec_from_file_location(PACKAGE, os.path.join(folder, "__init__.py"))
        if spec is None:
            raise ImportError(f"the plugin is missing from {folder}")
        sys.modules[PACKAGE] = importlib.util.module_from_spec(spec)
        run_hermes = importlib.import_module(f"{PACKAGE}.editor").start(address, nonce)
    except Exception as error:
        print(f"hermes-gate: {error}", file=sys.stderr, flush=True)
        os._exit(NOT_GATED)
    run_hermes()


if __name__ == "__main__":
    main()
