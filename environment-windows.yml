# The mingw-w64 cross compiler for `./run check windows`. `./run` installs it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_impl_win-64=15.2.0
