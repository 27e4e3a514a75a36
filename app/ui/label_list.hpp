// The table of a layer's labels: its search and order, and which labels are selected there or in the pictures.
#pragma once

#include <set>

#include "scene/label_looks.hpp"
#include "session/label_cells.hpp"

namespace inkvis::ui {

class LabelList {
 public:
  bool is_open = true;

  const std::set<LabelId>& selected() const { return selected_; }
  /// A click on a label of the layer with that id, which the table scrolls to. With Ctrl, the others stay selected.
  void select(uint64_t layer, LabelId label);
  void clear_selection() { selected_.clear(); }

  /// Draws the search field and the buttons that hide and show labels, on one line that is left open.
  void draw_tools(const LabelSet& set, Layer& layer);
  /// Fills the rest of the window. `mean_of` names the layer that gives means, if one does, and `means` is null while
  /// they are awaited. Returns the number of a row that was clicked, or 0.
  uint32_t draw_rows(const SharedLabelSet& set, const LabelMeans* means, const std::string& mean_of, Layer& layer);

 private:
  bool draw_row(const LabelSet& set, const LabelMeans* means, uint32_t number, Look& look);
  /// The selection and the search end with the layer that they were for.
  void follow(uint64_t layer);

  uint64_t layer_ = 0;
  std::set<LabelId> selected_;
  std::optional<LabelId> scroll_to_;
  std::string search_;
  KeptLabelLooks looks_;

  /// Numbers, from the top, and what they were found from.
  std::vector<uint32_t> rows_;
  std::weak_ptr<const LabelSet> listed_set_;
  std::string listed_mean_of_, listed_search_;
  LabelDecimals decimals_;
};

}  // namespace inkvis::ui
