#include "inkvis/labels/marks.hpp"
#include "kernels/support.hpp"

namespace inkvis::test {
namespace {

/// Takes off the mark that brought it there, and counts the visit.
struct VisitMarked {
  labelling::Marks marks;
  uint64_t first;
  uint32_t* visits;

  INKVIS_HD void operator()(uint64_t item) const {
    marks.remove(first + item);
    atomic_add(visits + first + item, 1U);
  }
};

class MarkedNodes : public OnEachBackend {};

TEST_P(MarkedNodes, AreEachVisitedOnceWithinTheRange) {
  std::mt19937 random(1);
  // The last sizes give a warp more words, and then all that it can take.
  for (const uint32_t size : {1, 32, 97, 5000, 700'001, small_run() ? 64 : 9'000'000}) {
    for (const uint32_t one_in : {1, 3, 500}) {
      std::vector<uint32_t> words(divide_up(size, 32U)), visits(size);
      for (uint32_t i = 0; i < size; ++i) words[i / 32] |= (random() % one_in == 0 ? 1U : 0U) << i % 32;
      const uint32_t begin = random() % lesser(size, 70U),
                     end = one_in == 1 ? size : size - random() % lesser(size - begin, 70U);
      const Buffer marked = device().upload(words), visited = device().upload(visits);
      const labelling::Marks marks{marked.as<uint32_t>()};
      const labelling::OnMarked pass(device(), VisitMarked{marks, begin, visited.as<uint32_t>()}, marks, begin, end);
      for_each(device(), "visit", pass.items(), pass);

      for (uint32_t i = begin; i < end; ++i) {
        visits[i] = words[i / 32] >> i % 32 & 1;
        words[i / 32] &= ~(1U << i % 32);
      }
      EXPECT_TRUE(device().download(visited.as<uint32_t>(), size) == visits) << size << ", one in " << one_in;
      EXPECT_TRUE(device().download(marks.words, words.size()) == words) << size << ", one in " << one_in;
    }
  }
}

INKVIS_ON_EACH_BACKEND(MarkedNodes);

}  // namespace
}  // namespace inkvis::test
