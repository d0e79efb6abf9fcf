# For Linux without apt. docs/development.md names the five small libraries that are needed beside these.
name: meshjury
channels: [conda-forge, nodefaults]
dependencies:
  - gcc>=16
  - gxx>=16
  - cmake>=4.4
  - ninja
  - pkg-config
  - imgui
  - glfw
  - glm
  - libgl-devel
  - libopengl-devel
  - libegl-devel
  - sqlite
  - nlohmann_json
  - cli11
  - tbb-devel
  - eigen
  - libboost-devel
  - fast_float
  - xxhash
  - libpng
  - libxcb
  - fontconfig
  - pango
  - glib
  - harfbuzz
  - expat
  - zlib
  - xorg-xorgproto
  - draco
  - meshoptimizer
  - libzip
  - pugixml
  - icu
  - doctest
