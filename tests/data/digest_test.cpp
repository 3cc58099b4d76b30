#include "support/digest.h"

#include <doctest/doctest.h>

namespace jrjc::test {
namespace {

// The examples of FIPS 180-2.
TEST_CASE("digests are SHA-256, however the bytes are cut") {
  CHECK(sha256("") == "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
  CHECK(sha256("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  CHECK(sha256("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq") ==
        "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
  Digest digest;
  for (std::size_t left = 1'000'000, size = 0; left > 0; left -= size) {
    size = std::min(left, (size + 1) % 200);
    digest.add(std::string(size, 'a'));
    if (size == 60) CHECK(digest.text().size() == 64);
  }
  CHECK(digest.text() == "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}

}  // namespace
}  // namespace jrjc::test
