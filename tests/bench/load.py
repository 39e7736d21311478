"""Prints how many milliseconds Hermes's loader spends on the plugin that is named: its import and its `register`."""

import importlib
import sys
import time

name = sys.argv.pop()
plugins = importlib.import_module("hermes_cli.plugins")
load = plugins.PluginManager._load_plugin


def timed(manager, manifest):
    start = time.perf_counter()
    load(manager, manifest)
    if manifest.name == name:
        print((time.perf_counter() - start) * 1000)


plugins.PluginManager._load_plugin = timed
importlib.import_module("hermes_cli.main")
# The first plugin with a slash command imports this, and Hermes's chat does so in any case.
importlib.import_module("hermes_cli.commands")
plugins.discover_plugins()
