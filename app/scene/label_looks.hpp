// Which labels a layer shows, and in what colours.
#pragma once

#include "scene/scene.hpp"

namespace inkvis {

/// Both go by the labels' numbers.
struct LabelLooks {
  std::vector<uint8_t> shown;
  std::vector<Srgb> colours;

  LabelLooks() = default;
  /// Words that stand for no label of the table are passed over, since another time step may have it.
  LabelLooks(const LabelTable& table, const Look& look);
  /// As kernels take them: bytes of red, green, blue and 255, or 0 for a label that is hidden.
  std::vector<uint32_t> packed() const;
};

/// Works them out again only when something that they depend on has changed.
class KeptLabelLooks {
 public:
  /// Returns whether they have changed.
  bool follow(const std::shared_ptr<const LabelTable>& table, const Look& look);
  const LabelLooks& operator*() const { return looks_; }
  const LabelLooks* operator->() const { return &looks_; }

 private:
  std::weak_ptr<const LabelTable> table_;
  std::string hidden_, shown_, colours_;
  LabelLooks looks_;
};

/// Sentences on the words of `look` that are passed over.
std::vector<std::string> unknown_labels(const LabelTable& table, const Look& look);

/// The entries of Look::label_colours, each a list of labels and a colour. Throws UsageError.
std::vector<std::pair<std::string_view, Srgb>> parse_label_colours(std::string_view text);

/// What becomes of the labels that only other time steps have.
enum class OtherLabels { none_exist, unchanged, hidden };

/// These two write `look` so that it gives such looks.
void set_shown_labels(Look& look, const LabelTable& table, const std::vector<uint8_t>& shown, OtherLabels others);
void set_label_colour(Look& look, LabelId id, Srgb colour);

}  // namespace inkvis
