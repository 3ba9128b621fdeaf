# What the JavaScript package needs. `./run` installs it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - emscripten=4.0.9
  - nodejs=22.22.3
