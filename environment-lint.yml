# What `./run lint` needs. `./run` installs it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=21.1.8
  - shellcheck=0.11.0
