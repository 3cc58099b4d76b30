# What jrjc needs to be built without root. docs/install.md has the commands.
name: jrjc
channels:
  - conda-forge
  - nodefaults
dependencies:
  - binutils
  - c-compiler
  - cxx-compiler
  - cmake >=3.25
  - ninja
  - antlr 4.13.*
  - antlr-cpp-runtime 4.13.*
  - llvmdev 19.1.*
  - cli11
  - eigen 3.4.*
  - fmt
  - libboost-headers
  - nlohmann_json
  - rapidjson
  - sundials 6.*
  - openssl
  - zlib
  - zstd
