# What `./run lint bench` needs for the benchmark's PyTorch script. `./run` installs it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mypy=1.20.0
  - ruff=0.16.9
