# Python, for the example on ctypes, and its linters. `./run` installs it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mypy=1.20.0
  - ruff=0.16.9
