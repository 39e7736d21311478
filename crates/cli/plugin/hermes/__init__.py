"""The adapter: all that the plugin uses of Hermes beyond its plugin API. `parts` lists it."""
