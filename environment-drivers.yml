# The headers that tests/vendors/drivers is compiled and linted with. `./run` installs it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libdrm=2.4.129
  - libvulkan-headers=1.4.341.0
