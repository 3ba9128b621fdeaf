# Emscripten's package pins a Binaryen too old for Emscripten itself, so this one stands apart.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - binaryen=121
