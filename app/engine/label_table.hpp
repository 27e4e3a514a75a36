// The labels of one map, by the numbers that its samples have.
#pragma once

#include <map>

#include "volume/named_labels.hpp"

namespace inkvis {

struct Label {
  LabelId id = 0;
  /// Empty where nothing names it.
  std::string name;
  /// sRGB, from 0 to 1.
  Float3 colour;
};

class LabelTable {
 public:
  /// `labels` are by rising id.
  explicit LabelTable(std::vector<Label> labels);

  /// Numbers run from 1 to this, and 0 is the background.
  uint32_t highest() const { return static_cast<uint32_t>(labels_.size()); }
  const Label& operator[](uint32_t number) const { return labels_[number - 1]; }
  /// 0 if there is none.
  uint32_t number_of(LabelId id) const;
  /// Those that an id or else a name stands for. Names match in any letter case, and a space matches an underscore.
  std::vector<uint32_t> numbers_for(std::string_view word) const;
  /// The ids and names between the commas of a list. A name may have commas in it.
  std::vector<std::string_view> words_in(std::string_view list) const;

 private:
  std::vector<Label> labels_;
  std::multimap<std::string, uint32_t> by_name_;
  size_t most_commas_ = 0;
};

std::string to_text(LabelId id);
/// Its name, or else "Label 5".
std::string title_of(const Label& label);
/// For a label that is given none. Neighbouring ids lie far apart in hue.
Float3 usual_colour(LabelId id);

}  // namespace inkvis
