# Clang with libFuzzer and the sanitizers, for `./run fuzz` and `./run check`. `./run` installs it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangxx=21.1.8
  - compiler-rt=21.1.8
  - llvm-tools=21.1.8
  - gxx_linux-64=12.4.0
  - sysroot_linux-64=2.28
