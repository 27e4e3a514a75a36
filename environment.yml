# Builds inkvis with conda-forge's compilers and libraries, on any Linux and without root. See docs/installing.md.
name: inkvis
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake>=3.25
  - ninja
  - pkg-config
  - python
  - pip
  # CUDA 12 runs on more drivers than 13. Without these five, the build uses the system's nvcc, or is CPU-only.
  - cuda-version=12
  - cuda-nvcc
  - cuda-cccl
  - cuda-cudart-static
  - cuda-nvtx-dev
  # The program.
  - cli11
  - fmt
  - libhwy
  - nlohmann_json
  - tbb-devel
  - utfcpp
  # Pictures and the window.
  - font-ttf-ubuntu
  - glfw
  - glib
  - imgui
  - libboost-headers
  - libegl-devel
  - libgl-devel
  - libopengl-devel
  - libpng
  - mesalib
  # The readers.
  - blosc
  - bzip2
  - charls
  - gdcm
  - hdf5
  - isa-l
  - libcurl
  - libjpeg-turbo
  - liblzf
  - libtiff
  - lz4-c
  - openjpeg
  - pugixml
  - vtk
  - zlib
  - zstd
  # The tests. Those of the window also need the system's Xvfb, and that of GLB its assimp.
  - ffmpeg
  - git
  - gmock
  - gtest
  - meshio
  - numpy
  - pillow
  - pytest
  - xdotool
  - pip:
      - glad2
