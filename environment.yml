# What the C++ library, the command line and their tests need. `./run` installs it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=12.4.0
  - sysroot_linux-64=2.28
  - cmake=4.4.4
  - ninja=1.13.2
  - fmt=12.2.0
  - nlohmann_json=3.12.0
  - cli11=2.7.2
  - gtest=1.18.0
  - libjpeg-turbo=3.2.0
  - wgpu-native=27.0.4.0
  - webgpu-headers=0.0.0.2024.11.12.bac5208
  - libvulkan-loader=1.4.357.0
  - mesa-lavapipe=26.2.3
