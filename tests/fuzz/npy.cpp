#include "stimuli/io/npy.h"

#include <cstdint>
#include <cstdlib>

#include "core/error.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace meshjury::stimuli;
  try {
    const NpyArray array(std::string(data, data + size), "fuzz");
    array.require_finite();
    const std::vector<double> values = array.read_values(0, array.size());
    if (NpyArray(encode_npy(array.get_shape(), values), "copy").read_values(0, array.size()) != values) std::abort();
  } catch (const meshjury::InputError&) {  // NOLINT(bugprone-empty-catch): rejecting the input is valid
  }
  return 0;
}
