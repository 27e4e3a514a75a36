#include "volume/dicom/character_sets.hpp"

#include <iconv.h>
#include <algorithm>

namespace inkvis::io::dicom {
namespace {

/// The values of Specific Character Set that need no escape sequences (PS3.3, C.12.1.1.2), with iconv's names.
constexpr std::pair<std::string_view, const char*> kCharacterSets[] = {
    {"ISO_IR 100", "ISO-8859-1"}, {"ISO_IR 101", "ISO-8859-2"},
    {"ISO_IR 109", "ISO-8859-3"}, {"ISO_IR 110", "ISO-8859-4"},
    {"ISO_IR 144", "ISO-8859-5"}, {"ISO_IR 127", "ISO-8859-6"},
    {"ISO_IR 126", "ISO-8859-7"}, {"ISO_IR 138", "ISO-8859-8"},
    {"ISO_IR 148", "ISO-8859-9"}, {"ISO_IR 203", "ISO-8859-15"},
    {"ISO_IR 166", "TIS-620"},    {"ISO_IR 13", "SHIFT_JIS"},
    {"GB18030", "GB18030"},       {"GBK", "GBK"}};

}  // namespace

std::string shown_text(const File& file, std::string_view attribute) {
  std::string stored(attribute);
  const auto* declared =
      std::ranges::find(kCharacterSets, file.text(Tag::character_set), [](auto set) { return set.first; });
  if (declared == std::end(kCharacterSets)) return printable(stored);
  std::string text(4 * stored.size(), 0);
  char *in = stored.data(), *out = text.data();
  size_t in_left = stored.size(), out_left = text.size();
  if (iconv_t converter = iconv_open("UTF-8", declared->second); reinterpret_cast<intptr_t>(converter) != -1) {
    iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
  }
  return printable(std::string(text.data(), out).append(in, in_left));
}

}  // namespace inkvis::io::dicom
