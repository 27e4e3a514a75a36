#include <gtest/gtest.h>

#include "inkvis/surface/bit_plane.hpp"

namespace inkvis::surface {
namespace {

TEST(CaseTable, EachCaseUsesExactlyItsCrossedEdges) {
  for (uint32_t cell_case = 0; cell_case < 256; ++cell_case) {
    uint32_t crossed = 0;
    for (uint32_t edge = 0; edge < kEdges; ++edge) {
      const uint32_t from = edge_corner(edge);
      crossed |= ((cell_case >> from ^ cell_case >> (from | 1U << edge_axis(edge))) & 1) << edge;
    }
    const CaseTriangles triangles = case_table().cases[cell_case];
    uint32_t used = 0;
    for (uint32_t i = 0; i < 3 * triangles.count(); ++i) used |= 1U << triangles.edge(i);
    EXPECT_EQ(used, crossed) << cell_case;
    EXPECT_EQ(crossed_edges(cell_case), crossed) << cell_case;
  }
}

TEST(CaseTable, BitArithmeticCountsTheTablesTriangles) {
  for (uint32_t cell_case = 0; cell_case < 256; ++cell_case) {
    uint32_t rows[4] = {cell_case & 3, cell_case >> 2 & 3, cell_case >> 4 & 3, cell_case >> 6};
    BitPlane plane({2, 2, 2}, Box::whole({2, 2, 2}));
    plane.bits = rows;
    const WordCells word(plane, 0);
    EXPECT_EQ(word.counts().triangles(), case_table().cases[cell_case].count()) << cell_case;
  }
}

TEST(Divider, IsExactAtTheEdgesOfItsRange) {
  for (const uint32_t divisor : {1U, 2U, 3U, 7U, 17U, 32U, 8721U, 0x7fffffffU, 0xff000000U}) {
    for (const uint32_t value : {0U, 1U, divisor - 1, divisor, 12345678U, 0x80000000U, 0xfffffffeU, 0xffffffffU}) {
      EXPECT_EQ(Divider(divisor).divide(value), value / divisor) << value << " / " << divisor;
    }
  }
}

}  // namespace
}  // namespace inkvis::surface
