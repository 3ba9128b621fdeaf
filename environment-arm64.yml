# The cross compiler for `./run check vendors`, which runs Mali's driver in QEMU. `./run` installs it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_impl_linux-aarch64=15.2.0
  - sysroot_linux-aarch64=2.28
