name: probe
version: "1"
description: Times the hooks of other plugins from inside a turn.
