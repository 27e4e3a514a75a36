#include "inkvis/device/scanner.hpp"
#include "kernels/support.hpp"

namespace inkvis::test {
namespace {

class Scanning : public OnEachBackend {};
INKVIS_ON_EACH_BACKEND(Scanning);

struct Repeat {
  uint32_t* items;

  INKVIS_HD static uint32_t count(uint64_t item) { return scramble(item) % 4; }

  INKVIS_HD void put(uint64_t item, uint64_t start) const {
    for (uint32_t i = 0; i < count(item); ++i) items[start + i] = static_cast<uint32_t>(item);
  }
};

TEST_P(Scanning, PlacesWhatEachItemWritesInOrder) {
  Scanner scanner(device());
  for (const uint64_t size : {0, 1, 255, 257, 2049, small_run() ? 5000 : 700001, 3}) {
    std::vector<uint32_t> wanted;
    for (uint32_t item = 0; item < size; ++item) wanted.insert(wanted.end(), Repeat::count(item), item);
    const Buffer items(wanted.size() * sizeof(uint32_t), device().memory());
    ASSERT_EQ(scanner.scan("repeat", size, Repeat{items.as<uint32_t>()}), wanted.size());
    ASSERT_EQ(device().download(items.as<uint32_t>(), wanted.size()), wanted);
  }
}

}  // namespace
}  // namespace inkvis::test
