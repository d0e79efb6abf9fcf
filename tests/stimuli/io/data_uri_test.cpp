#include <cstddef>
#include <string>

#include <doctest/doctest.h>

#include "core/json.h"
#include "stimuli/io/gltf/gltf_document.h"

namespace meshjury::test {
namespace {

std::string decode_gltf_base64(const std::string& digits) {
  stimuli::GltfDocument document(R"({"asset": {"version": "2.0"}})", {});
  return document.read_uri_content({{"uri", "data:application/octet-stream;base64," + digits}}).value();
}

}  // namespace

TEST_CASE("data URIs: RFC 4648's examples decode with and without padding") {
  const std::string plain = "foobar";
  std::size_t byte_count = 0;
  for (const std::string digits : {"", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"}) {
    const std::string expected = plain.substr(0, byte_count++);
    CHECK(decode_gltf_base64(digits) == expected);
    CHECK(decode_gltf_base64(digits.substr(0, digits.find('='))) == expected);
  }
  CHECK(decode_gltf_base64("+/8A") == std::string("\xFB\xFF\0", 3));
}

TEST_CASE("data URIs: decoding stops at an invalid character or an incomplete byte") {
  for (const char* digits : {"Zm9vY", "Zm9v!YmFy", "Zm9v\nYmFy", "Zm9véYmFy", "Zm9v=YmFy"})
    CHECK(decode_gltf_base64(digits) == "foo");
  for (const char* digits : {"Z", "=", "====", "!Zm9v"}) CHECK(decode_gltf_base64(digits).empty());
}

}  // namespace meshjury::test
